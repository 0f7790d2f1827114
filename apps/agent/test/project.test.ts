import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sandbox, sandboxWithModel } from './command.ts';

const SETTINGS = '.toolspan/settings.json';
const hello = {
  'tools/hello.py':
    'open("ran", "w")\ndef get_hello_tool():\n    return {"name": "hello", "description": "Greet", "inputSchema": {"type": "object"}, "execute": lambda _: "hi"}\n',
};
const writing = (filename: string) => ({ calls: [{ name: 'file_write', input: { filename, data: 'new' } }] });

test('./tools runs with --trust, and not with --yes', async () => {
  const { run, cwd } = sandbox(hello);
  const skipped = await run(['call', 'hello', '--yes']);
  expect(skipped.json().error.code).toBe('unknown_tool');
  expect(skipped.stderr).toContain('`toolspan list` shows the tools');
  expect(skipped.stderr).toMatch(/\.\/tools.*--trust/);
  expect(existsSync(join(cwd, 'ran'))).toBe(false);
  expect((await run(['call', 'hello', '--trust'])).json().output).toBe('hi');
});

test("a project's allow rule waits for trust, and its deny rule does not", async () => {
  const { run, server, cwd } = await sandboxWithModel({
    [SETTINGS]: '{ "allow": ["file_write"], "deny": ["current_*"], }',
  });
  expect((await run(['call', 'current_datetime'])).json().error.code).toBe('denied');
  server.script(writing('a.txt'), 'Done.', writing('b.txt'), 'Done.');
  await run(['-p', 'Write']);
  await run(['-p', 'Write', '--trust']);
  expect(['a.txt', 'b.txt'].filter((file) => existsSync(join(cwd, file)))).toEqual(['b.txt']);
});

test('an allow rule for writes does not cover a pytool in use', async () => {
  const source = 'def word() -> str:\n    return "word"\n';
  const { run, server, cwd } = await sandboxWithModel({ 'words.py': source });
  server.script(writing('words.py'), 'Done.');
  const result = await run(['--pytool', 'words.py', '--allow', 'file_write', '--json', '-p', 'Write']);
  expect(result.json().usedTools[0].error.code).toBe('denied');
  expect(readFileSync(join(cwd, 'words.py'), 'utf8')).toBe(source);
});

test("the user's settings and AGENTS.md reach a run", async () => {
  const { run, server } = await sandboxWithModel({
    '../state/settings.json': '{ "model": "anthropic:chosen", "limits": { "maxSteps": 2 } }',
    'AGENTS.md': 'Answer in Welsh.',
  });
  server.always({ calls: [{ name: 'current_datetime', input: {} }] });
  expect((await run(['-p', 'Go'], { env: { TOOLSPAN_MODEL: '' } })).code).toBe(1);
  expect(server.requests).toHaveLength(2);
  expect(server.requests[0]).toMatchObject({
    model: 'chosen',
    system: expect.stringContaining('Answer in Welsh.'),
  });
});

test('a fault in the settings is bad usage, and nothing runs', async () => {
  const { run, cwd } = sandbox({ ...hello, [SETTINGS]: '{\n  "denny": ["hello"]\n}' });
  const { code, stderr } = await run(['call', 'hello', '--trust']);
  expect(code).toBe(2);
  expect(stderr).toContain('settings.json:2: denny: there is no such setting. Did you mean deny?');
  expect(existsSync(join(cwd, 'ran'))).toBe(false);
});

test('a rule that matches nothing because of a slip gets a warning with the likely spelling', async () => {
  const slips = {
    'Bash(git push:*)': 'shell_exec(git push:*)',
    'Read(./.env)': 'file_read(.env)',
    'file_*(./secrets/*)': 'file_*(secrets/*)',
    mcp__github__merge: 'github__merge',
    mcp__github: 'github__*',
    file_delte: 'file_delete',
  };
  const sound = ['refund', 'read_file', 'github__*', 'shell_exec(./deploy.sh)', 'file_read(/etc/*)', 'web_*'];
  const { run } = sandbox({ [SETTINGS]: JSON.stringify({ deny: [...Object.keys(slips), ...sound] }) });
  expect((await run(['list'])).stderr.trimEnd().split('\n')).toEqual(
    Object.entries(slips).map(
      ([rule, meant]) => `warning: The deny rule ${rule} matches nothing. Did you mean ${meant}?`,
    ),
  );
});

test('the model learns why a tool that it wrote is missing, and can use it once it is mended', async () => {
  const { run, server } = await sandboxWithModel();
  const saving = (data: string, filename = 'tools/hello.py') => ({
    calls: [{ name: 'file_write', input: { filename, data } }],
  });
  server.script(
    saving('def hello(:'),
    saving('def hello():\n    return "hi"\n'),
    saving(hello['tools/hello.py']),
    { calls: [{ name: 'hello', input: {} }] },
    saving('export const bye = () => 1;', 'tools/bye.js'),
    'Done.',
  );
  await run(['--trust', '--yes', 'Write yourself a tool']);
  const [broken, plain, mended, used, unmarked] = server.requests
    .slice(1)
    .map(({ results }) => results.at(-1));
  expect(broken).toContain('tools/hello.py:1: SyntaxError');
  expect(plain).toContain('get_NAME_tool()');
  expect(mended).not.toContain('problem');
  expect(used).toBe('hi');
  expect(unmarked).toMatch(/tools\/bye\.js: .*@doc-code-tool/);
});
