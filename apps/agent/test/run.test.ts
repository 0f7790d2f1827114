import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, it, vi } from 'vitest';
import { COMMAND, sandboxWithModel } from './command.ts';

const calling = (name, input = {}) => ({ calls: [{ name, input }] });
const MODELS = ['openai:test', 'openai-chat:test', 'anthropic:test'];

describe('a run', () => {
  it.each(MODELS)('on %s answers from a file', async (model) => {
    const { server, run } = await sandboxWithModel({ 'note.txt': 'The code is 4711.' });
    server.script(
      calling('file_read', { filename: 'note.txt' }),
      (request) => `It says: ${request.results[0]}`,
    );
    const { code, stdout, stderr } = await run(['-m', model, 'What is the code?']);
    expect([code, stdout]).toEqual([0, 'It says: The code is 4711.\n']);
    expect(stderr).toMatch(/^✓ file_read {"filename":"note.txt"} \([\d.]+ m?s\)\n$/);
  });

  it('takes piped input, a persona and AGENTS.md', async () => {
    const { server, run } = await sandboxWithModel({
      'pirate.txt': '\ufeffTalk like a pirate.\r\n',
      'AGENTS.md': 'Use tabs.',
    });
    server.script('Arr.');
    const result = await run(['--json', '--persona', 'pirate.txt', '-p', 'Sum up:'], { input: 'a log\n' });
    expect(result.json()).toMatchObject({ text: 'Arr.', usedTools: [], stopReason: 'stop', problems: [] });
    expect(server.requests[0].system).toMatch(/^Talk like a pirate\.\n\n.*Use tabs\./s);
    expect(server.requests[0].messages[0].text).toBe('Sum up:\n\na log');
  });

  it.each([
    [[], false],
    [['--yes'], true],
    [['--allow', 'file_write(*.txt)'], true],
    [['--allow', 'file_*', '--ask', 'file_write'], false],
    [['--yes', '--deny', 'file_*'], false],
  ])('with %j, writes a file: %s', async (flags, writes) => {
    const { server, run, cwd } = await sandboxWithModel();
    server.script(calling('file_write', { filename: 'a.txt', data: 'hi' }), 'Done.');
    const result = await run(['--json', ...flags, 'Write it']);
    expect([result.code, result.json().usedTools[0].error?.code]).toEqual([0, writes ? undefined : 'denied']);
    expect(existsSync(join(cwd, 'a.txt'))).toBe(writes);
  });

  it("passes on none of a model's escape codes", async () => {
    const { server, run } = await sandboxWithModel();
    server.script(
      calling('x\x1b[2J', { a: '\u009b2J' }),
      'a\x1b[31mb\x1b]0;title\x07c\x1b]52;c;aGk=\x1b\\d\re',
    );
    const { stdout, stderr } = await run(['Go']);
    expect(stdout).toBe('abcde\n');
    expect([...stderr].filter((character) => '\x1b\x9b'.includes(character))).toEqual([]);
  });

  it('lets the model read on in a result that was too long', async () => {
    const big =
      "import { factoryTool } from '@toolspan/tools-generics'; export default factoryTool('big', () => 'a'.repeat(60000) + 'needle' + 'a'.repeat(60000));";
    const { server, run } = await sandboxWithModel({ 'big.js': big });
    const readOn = ({ results }) =>
      calling('file_read', { filename: /the file (\S+)/.exec(results[0])[1], start: 60_000, bytes: 6 });
    server.script(calling('big'), readOn, 'Found.');
    expect((await run(['--json', '--tools', 'big.js', 'Go'])).json().usedTools[1].output).toMatch(/^needle/);
  });

  it('fixes a bug from start to finish', async () => {
    const files = {
      'sum.js': 'exports.sum = (a, b) => a - b;\r\n',
      'test.js': "require('assert').equal(require('./sum').sum(2, 2), 4);",
    };
    const { server, run, cwd } = await sandboxWithModel(files);
    const test = calling('shell_exec', { command: 'node test.js' });
    server.script(
      test,
      calling('file_rg', { pattern: 'a - b' }),
      calling('file_edit', { filename: 'sum.js', find: 'a - b', replace: 'a + b' }),
      test,
      'Fixed.',
    );
    const { usedTools } = (
      await run(['--json', '--allow', 'file_edit', '--allow', 'shell_exec(node test.js)', 'Fix it'])
    ).json();
    expect(usedTools.map(({ output }) => output.includes('AssertionError'))).toEqual([
      true,
      false,
      false,
      false,
    ]);
    expect(readFileSync(join(cwd, 'sum.js'), 'utf8')).toBe('exports.sum = (a, b) => a + b;\r\n');
  });
});

describe('a failed run says what to do in a line or two', () => {
  const expectBrief = ({ code, stderr }, advice) => {
    expect(code).toBe(1);
    expect(stderr).toMatch(advice);
    expect(stderr.trim().split('\n').length).toBeLessThanOrEqual(2);
  };

  it('for a wrong key, which it does not show', async () => {
    const { run } = await sandboxWithModel({}, { apiKey: 'right' });
    const result = await run(['Hi'], { env: { OPENAI_API_KEY: 'sk-wrong-0123456789' } });
    expectBrief(result, /OPENAI_API_KEY/);
    expect(result.stderr).not.toContain('0123456789');
  });

  it('for an unknown model', async () => {
    const { run } = await sandboxWithModel({}, { models: ['known'] });
    expectBrief(await run(['-m', 'anthropic:nope', 'Hi']), /nope/);
  });

  it('for a refused connection', async () => {
    const { run, server } = await sandboxWithModel();
    await server.close();
    expectBrief(await run(['Hi']), /OPENAI_BASE_URL/);
  });
});

describe('a conversation', () => {
  it('goes on under each provider in turn, with its system prompt', async () => {
    const { server, run } = await sandboxWithModel();
    server.always(({ messages }) =>
      messages.at(-1).role === 'user' ? { reasoning: 'Hm.', ...calling('current_datetime') } : 'Now.',
    );
    const { conversation } = (
      await run(['--json', '-s', 'Be exact.', '-m', 'anthropic:test', 'Time?'])
    ).json();
    for (const model of MODELS)
      expect((await run(['--resume', '-m', model, 'And now?'])).stdout).toBe('Now.\n');
    expect(server.requests.at(-1)).toMatchObject({ system: 'Be exact.', results: expect.any(Array) });
    expect(server.requests.at(-1).messages.filter((message) => message.role === 'tool')).toHaveLength(4);
    expect((await run(['conversations', '--json'])).json().conversations).toMatchObject([
      { id: conversation, title: 'Time?' },
    ]);
  });

  it('goes on with its latest model, unless -m names another', async () => {
    const { server, run } = await sandboxWithModel();
    server.always('Yes.');
    for (const flags of [
      ['-m', 'anthropic:one'],
      ['--resume'],
      ['--resume', '-m', 'openai:two'],
      ['--resume'],
    ])
      await run([...flags, '--only', '-p', 'There?']);
    expect(server.requests.map(({ model }) => model)).toEqual(['one', 'one', 'two', 'two']);
  });

  it('can be resumed after the step limit', async () => {
    const { server, run } = await sandboxWithModel();
    server.script(calling('file_list'), 'Empty.');
    const stopped = await run(['--max-steps', '1', 'Look']);
    expect([stopped.code, stopped.stderr.includes('--max-steps')]).toEqual([1, true]);
    expect((await run(['--resume', /--resume (\S+)/.exec(stopped.stderr)[1]])).stdout).toBe('Empty.\n');
  });

  it('keeps a second process out, and after Ctrl-C has a cancelled result', async () => {
    const { server, start, run, cwd } = await sandboxWithModel();
    server.script(calling('shell_exec', { command: 'echo x >> ran.txt; sleep 100' }), 'Stopped.');
    const first = start(['--json', '--yes', 'Go']);
    await vi.waitFor(() => readFileSync(join(cwd, 'ran.txt')), 30_000);
    expect((await run(['--resume', '-p', 'Me too'])).stderr).toContain('open in another toolspan');

    first.child.kill('SIGINT');
    const interrupted = await first.ended;
    expect([interrupted.code, interrupted.json().stopReason]).toEqual([130, 'cancelled']);
    await run(['--resume', '--yes', '-p', 'What happened?']);
    expect(server.requests[1].messages[2].text).toContain('cancelled');
    expect(readFileSync(join(cwd, 'ran.txt'), 'utf8')).toBe('x\n');
  });
});

it('does not wait for ever on a program that leaves stdin open and silent', async () => {
  const { server, run } = await sandboxWithModel();
  server.script('Hello.');
  const { stdout, stderr } = await run(['Hi'], { input: null });
  expect([stdout, stderr]).toEqual(['Hello.\n', expect.stringContaining('Going on without it')]);
});

it('reads --persona and --output-schema from pipes, also while recording', async () => {
  const { server, cwd, env } = await sandboxWithModel();
  server.script('{"sum": 3}');
  const line = `"$0" "$1" Add --only --record tape --persona <(echo Be brief.) --output-schema <(echo '{"type": "object",}') </dev/null`;
  await promisify(execFile)('bash', ['-c', line, process.execPath, COMMAND], { cwd, env });
  expect(server.requests[0].system).toContain('Be brief.');
});
