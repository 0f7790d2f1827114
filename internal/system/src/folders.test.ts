import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { stateFolders } from './folders.ts';

const home = resolve('/home/a');
const env = { HOME: home, USERPROFILE: home };

test('TOOLSPAN_HOME holds everything', () => {
  const folder = join(home, 'state');
  expect(stateFolders({ ...env, TOOLSPAN_HOME: '~/state' })).toEqual({
    config: folder,
    state: folder,
    cache: folder,
  });
});

test("otherwise the platform's folders do, and never one that the working folder could supply", () => {
  expect(
    stateFolders({ ...env, XDG_CACHE_HOME: resolve('/fast'), XDG_STATE_HOME: 'relative' }, 'linux'),
  ).toEqual({
    config: join(home, '.config/toolspan'),
    state: join(home, '.local/state/toolspan'),
    cache: resolve('/fast/toolspan'),
  });
  expect(stateFolders(env, 'darwin').cache).toBe(join(home, 'Library/Caches/toolspan'));
  expect(stateFolders({ ...env, LOCALAPPDATA: 'relative' }, 'win32')).toMatchObject({
    config: join(home, 'AppData/Roaming/toolspan'),
    cache: join(home, 'AppData/Local/toolspan'),
  });
});
