// biome-ignore-all lint/suspicious/noTemplateCurlyInString: MCP configs write their variables so
import { existsSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readMcpConfig } from '@toolspan/mcp/config';
import { expect, test, vi } from 'vitest';
import { fixture, folderTool, pytool, scratchProject, server, skill } from './scratch-project.ts';

const answer = (reply: boolean) => vi.fn(async (_found: { folder: string; items: string[] }) => reply);
const withServers = (mcpServers: object) => ({ '.mcp.json': { mcpServers } });
const cloned = {
  'tools/hello.py': folderTool('hello'),
  '.claude/skills/math/SKILL.md': skill('math'),
  '.claude/skills/math/pytool.py': pytool('double'),
  ...withServers({ docs: server('search') }),
};

test.each([
  ['with nobody to ask', undefined],
  ['after a no', answer(false)],
])('nothing that is found runs %s', async (_, askTrust) => {
  const { open, cwd, root } = scratchProject(cloned);
  const { skills, names, notices, registry } = await open({ askTrust });
  expect(await skills?.instructions('math')).toContain('Do it.');
  await registry.refresh();
  expect(names()).toEqual(['skill', 'skill_read', 'skill_run']);
  expect(notices).toEqual([expect.stringMatching(/\.\/tools.*pytool\.py.*"docs".*--trust/)]);
  expect(registry.problems).toEqual([]);
  expect(existsSync(join(cwd, 'started.log'))).toBe(false);
  expect(existsSync(join(root, 'state/trust'))).toBe(false);
});

test('one yes covers all that was listed, and is remembered for that folder alone', async () => {
  const { open, cwd, root } = scratchProject({ ...cloned, 'inner/tools/a.py': folderTool('inner') });
  const askTrust = answer(true);
  const first = await open({ askTrust });
  await first.skills?.instructions('math');
  expect(first.names()).toEqual(['hello', 'skill', 'skill_read', 'skill_run', 'double', 'search']);
  expect(askTrust.mock.calls).toEqual([
    [
      {
        folder: cwd,
        items: [
          expect.stringContaining('./tools'),
          expect.stringContaining('pytool.py'),
          expect.stringContaining('server.mjs search'),
        ],
      },
    ],
  ]);

  symlinkSync(cwd, join(root, 'link'));
  const again = await open({ askTrust, cwd: join(root, 'link') });
  expect(again.names()).toEqual(expect.arrayContaining(['hello', 'search']));
  expect(askTrust).toHaveBeenCalledOnce();
  expect((await open({ cwd: join(cwd, 'inner') })).names()).toEqual([]);
});

test('the trust option lasts for one run', async () => {
  const { open } = scratchProject({ 'tools/hello.py': folderTool('hello') });
  expect((await open({ trust: true })).names()).toEqual(['hello']);
  expect((await open()).names()).toEqual([]);
});

test('a changed or new server asks again, and the rest go on without it', async () => {
  const { open, write } = scratchProject(withServers({ a: server('one'), b: server('two') }));
  await open({ askTrust: answer(true) });
  write(withServers({ a: server('one'), b: { ...server('two'), env: { WORD: 'x' } }, c: server('three') }));

  const askTrust = answer(false);
  const declined = await open({ askTrust });
  expect(askTrust.mock.calls[0]?.[0].items).toEqual([
    expect.stringContaining('"b"'),
    expect.stringContaining('"c"'),
  ]);
  expect(declined.names()).toEqual(['one']);
  await open({ askTrust: answer(true) });
  expect((await open()).names()).toEqual(['one', 'two', 'three']);
});

test("a server's inputs are asked for only after trust, and a yes covers only what was shown", async () => {
  const docs = { ...server('say'), env: { WORD: '${input:word}' } };
  const { open, write } = scratchProject(withServers({ docs }));
  const input = vi.fn(async () => 'typed');
  await open({ input, askTrust: answer(false) });
  expect(input).not.toHaveBeenCalled();

  const askTrust = async () => {
    write(withServers({ docs, unseen: server('unseen') }));
    return true;
  };
  const { registry, names } = await open({ input, askTrust });
  expect(names()).toEqual(['say']);
  expect(await registry.getTool('say')?.execute({})).toBe('typed');
});

test('nothing is asked when nothing needs trust', async () => {
  const { open } = scratchProject({
    'tools/release.sh': '',
    '.agents/skills/pdf/SKILL.md': skill('pdf'),
    '.agents/skills/pdf/scripts/fill.py': '',
    '../home/.claude/skills/math/SKILL.md': skill('math'),
    '../home/.claude/skills/math/pytool.py': pytool('double'),
    ...withServers({ off: { ...server('off'), disabled: true } }),
  });
  const askTrust = answer(false);
  const { skills, names, notices } = await open({ askTrust });
  await skills?.instructions('math');
  expect(names()).toContain('double');
  expect(askTrust).not.toHaveBeenCalled();
  expect(notices).toEqual([]);
});

test('the home folder needs no trust for its own skills', async () => {
  const { open, home } = scratchProject({
    '../home/.agents/skills/math/SKILL.md': skill('math'),
    '../home/.agents/skills/math/pytool.py': '',
  });
  expect((await open({ cwd: home })).notices).toEqual([]);
});

test('what the folder wrote cannot steer the terminal that asks', async () => {
  const askTrust = answer(false);
  await scratchProject(withServers({ 'a\u001b[2K\r\u202e': server('one') })).open({ askTrust });
  expect(askTrust.mock.calls[0]?.[0].items[0]).toContain('"a\\u{1b}[2K\\u{d}\\u{202e}"');
});

test('a version 1 record opens; a damaged one asks again', async () => {
  const { open, root, cwd } = scratchProject(withServers({ a: server('one') }));
  await open({ askTrust: answer(true) });
  const store = join(root, 'state/trust');
  const file = join(store, readdirSync(store).join());
  if (process.platform !== 'win32') expect(statSync(file).mode & 0o777).toBe(0o600);

  const { servers } = await readMcpConfig(join(cwd, '.mcp.json'));
  const record = readFileSync(fixture('trust-v1.json'), 'utf8')
    .replace('"FOLDER"', JSON.stringify(cwd))
    .replace('FINGERPRINT', servers[0]?.fingerprint ?? '');
  writeFileSync(file, record);
  expect((await open()).names()).toEqual(['one']);
  writeFileSync(file, record.slice(0, 20));
  expect((await open()).notices).toEqual([expect.stringContaining('not trusted')]);
});

test('a yes that cannot be saved still holds for the run', async () => {
  const { open } = scratchProject({
    '.toolspan/settings.json': { allow: ['a'] },
    '../state/trust': 'a file is in the way',
  });
  const { settings, notices } = await open({ askTrust: answer(true) });
  expect(settings.allow).toEqual(['a']);
  expect(notices).toEqual([expect.stringContaining('for this run only')]);
});
