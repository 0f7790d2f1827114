import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { defaultCacheDir } from './disk-cache.ts';

afterEach(() => vi.unstubAllEnvs());

test('the default cache is never taken from the working folder', () => {
  vi.stubEnv('TOOLSPAN_HOME', '');
  vi.stubEnv('XDG_CACHE_HOME', 'relative');
  vi.stubEnv('LOCALAPPDATA', 'relative');
  expect(isAbsolute(defaultCacheDir())).toBe(true);
  vi.stubEnv('TOOLSPAN_HOME', '~/state');
  expect(defaultCacheDir()).toBe(join(homedir(), 'state', 'cache'));
});
