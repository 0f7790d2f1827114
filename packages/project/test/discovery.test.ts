// biome-ignore-all lint/suspicious/noTemplateCurlyInString: MCP configs write their variables so
import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { fixture, folderTool, pytool, scratchProject, server, skill } from './scratch-project.ts';

const spec = (tool: string) =>
  [process.execPath, fixture('server.mjs'), tool].map((word) => `"${word}"`).join(' ');
const everything = {
  'tools/hello.py': folderTool('hello'),
  'more/extra.py': folderTool('extra'),
  'words.py': pytool('word'),
  '.agents/skills/pdf/SKILL.md': skill('pdf'),
  '.mcp.json': { mcpServers: { docs: server('search') } },
  'AGENTS.md': 'Be brief.',
};

test('named sources add to what is found, in a fixed order', async () => {
  const options = {
    trust: true,
    tools: ['more'],
    pytools: ['words.py'],
    mcp: [spec('named'), spec('hidden')],
    mcpDeny: ['hid*'],
  };
  const { names, registry, instructions } = await scratchProject(everything).open(options);
  expect(names()).toEqual(['extra', 'word', 'hello', 'skill', 'skill_read', 'skill_run', 'named', 'search']);
  expect(registry.problems).toEqual([]);
  expect(instructions).toBe('Be brief.');
});

test("a server's chatter is kept apart from the loaders' notices", async () => {
  const [onLog, onServerLog] = [vi.fn(), vi.fn()];
  await scratchProject({ ...everything, 'tools/all_tools.py': '' }).open({ trust: true, onLog, onServerLog });
  await vi.waitFor(
    () => expect(onServerLog).toHaveBeenCalledWith(expect.stringContaining('ready'), 'docs'),
    30_000,
  );
  expect(onLog.mock.calls).toEqual([[expect.stringContaining('all_tools.py'), 'tools']]);
});

test('only drops all that is not named', async () => {
  const project = await scratchProject(everything).open({ only: true, pytools: ['words.py'] });
  expect(project.names()).toEqual(['word']);
  expect(project).toMatchObject({ skills: undefined, instructions: undefined, notices: [] });
});

test('what is named twice, or named and found, loads once and needs no trust', async () => {
  const { open, cwd } = scratchProject({ ...everything, '.agents/skills/pdf/pytool.py': '' });
  symlinkSync(join(cwd, 'words.py'), join(cwd, 'link.py'));
  const { names, registry, notices } = await open({
    tools: ['tools', './tools/'],
    pytools: ['words.py', 'link.py'],
    skills: ['.agents/skills/pdf'],
    mcpConfigs: ['.mcp.json', join(cwd, '.mcp.json')],
  });
  expect(names()).toEqual(['hello', 'word', 'skill', 'skill_read', 'skill_run', 'search']);
  expect([...registry.problems, ...notices]).toEqual([]);
  expect(readFileSync(join(cwd, 'started.log'), 'utf8').match(/search/g)).toHaveLength(1);
});

test('a named file in ./tools loads once, and brings no other without trust', async () => {
  const { open } = scratchProject({ 'tools/a.py': folderTool('a'), 'tools/b.py': folderTool('b') });
  expect((await open({ tools: ['tools/b.py'] })).names()).toEqual(['b']);
  const trusted = await open({ tools: ['tools/b.py'], trust: true });
  expect(trusted.names().sort()).toEqual(['a', 'b']);
  expect(trusted.registry.problems).toEqual([]);
});

test.each([
  [{ tools: ['gone'] }, '--tools gone: there is no such file or folder'],
  [{ pytools: ['tools'] }, '--pytool tools: this is a folder'],
  [{ skills: [''] }, '--skills needs a path'],
  [{ mcpConfigs: ['gone.json'] }, '--mcp-config gone.json'],
  [{ mcp: ['node "open'] }, 'never closed'],
])('%j is bad usage, before anything starts', async (options, message) => {
  const { open, cwd } = scratchProject(everything);
  await expect(open({ trust: true, ...options })).rejects.toMatchObject({
    code: 'bad_usage',
    message: expect.stringContaining(message),
  });
  expect(existsSync(join(cwd, 'started.log'))).toBe(false);
});

test('a broken or hanging server leaves the other sources working', async () => {
  const hangs = { command: process.execPath, args: ['-e', 'setInterval(() => {}, 1000)'] };
  const { open } = scratchProject({
    '.agents/skills/pdf/SKILL.md': skill('pdf'),
    '.mcp.json': { mcpServers: { keyed: { command: '${NOT_SET_ANYWHERE}' }, hangs } },
    '.toolspan/settings.json': { limits: { startTimeoutSeconds: 0.2 } },
  });
  const { names, problems, registry } = await open({ trust: true });
  expect(names()).toContain('skill');
  expect(problems).toMatchObject([{ source: 'keyed', message: expect.stringContaining('NOT_SET_ANYWHERE') }]);
  expect(registry.problems).toMatchObject([{ source: 'hangs', message: expect.stringContaining('0.2') }]);
});

test("a named skill comes before the project's, and that before the user's", async () => {
  const { open } = scratchProject({
    'mine/SKILL.md': skill('mine', 'named'),
    '.claude/skills/mine/SKILL.md': skill('mine', 'project'),
    '.claude/skills/pdf/SKILL.md': skill('pdf', 'project'),
    '../home/.agents/skills/pdf/SKILL.md': skill('pdf', 'home'),
    '../home/.agents/skills/csv/SKILL.md': skill('csv', 'home'),
  });
  const { skills } = await open({ skills: ['mine'] });
  expect(skills?.skills.map(({ name, body }) => `${name} ${body}`)).toEqual([
    'mine named',
    'pdf project',
    'csv home',
  ]);
});

test('tools and skills that appear later are picked up, the tools only with trust', async () => {
  const { open, write } = scratchProject();
  const [trusted, untrusted] = [await open({ trust: true }), await open()];
  const onChange = vi.fn();
  trusted.registry.subscribe(onChange);
  write({ 'tools/hello.py': folderTool('hello'), '.agents/skills/pdf/SKILL.md': skill('pdf') });
  await Promise.all([trusted.registry.refresh(), trusted.registry.refresh(), untrusted.registry.refresh()]);

  expect(trusted.names()).toEqual(['hello', 'skill', 'skill_read', 'skill_run']);
  expect(trusted.skills?.skills).toMatchObject([{ name: 'pdf' }]);
  expect(onChange).toHaveBeenCalled();
  expect(untrusted.names()).toEqual(['skill', 'skill_read', 'skill_run']);
  expect(untrusted.registry.problems).toMatchObject([{ message: expect.stringContaining('not trusted') }]);
});

test('protected paths cover what is in use, where links lead, and what the next start would find', async () => {
  const { open, cwd, root, home } = scratchProject({
    'words.py': pytool('word'),
    'vendor/pdf/SKILL.md': skill('pdf'),
    '.agents/skills/.keep': '',
  });
  symlinkSync(join(cwd, 'vendor/pdf'), join(cwd, '.agents/skills/pdf'));
  const { protectedPaths } = await open({ pytools: ['words.py'], mcp: [spec('a')] });
  const inProject = [
    'words.py',
    'vendor/pdf',
    'tools',
    '.mcp.json',
    '.claude/skills',
    '.toolspan/settings.json',
  ];
  expect(protectedPaths).toEqual(
    expect.arrayContaining([
      ...inProject.map((path) => join(cwd, path)),
      ...['settings.json', 'trust', 'auth', 'cache'].map((path) => join(root, 'state', path)),
      join(home, '.agents/skills'),
      fixture('server.mjs'),
    ]),
  );
  expect(protectedPaths).not.toContain(cwd);
});

test("AGENTS.md is read from the repository's root down, however it was saved", async () => {
  const { open, cwd } = scratchProject({
    '../AGENTS.md': 'Outside.',
    '.git/HEAD': '',
    'AGENTS.md': Buffer.from('\ufeffRoot\r\nrules.', 'utf16le'),
    'a/b/AGENTS.md': 'Near rules.\n',
  });
  expect((await open({ cwd: join(cwd, 'a/b') })).instructions).toBe('Root\nrules.\n\nNear rules.');
});

test('an AGENTS.md that links out of the project is read only with trust', async () => {
  const { open, cwd, home } = scratchProject({ '../home/secret': 'hunter2' });
  symlinkSync(join(home, 'secret'), join(cwd, 'AGENTS.md'));
  expect(await open()).toMatchObject({
    instructions: undefined,
    problems: [{ message: expect.stringContaining('links to') }],
  });
  expect((await open({ trust: true })).instructions).toBe('hunter2');
});
