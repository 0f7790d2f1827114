import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { startWireServer } from 'toolspan-wire-server';
import { expect, it, onTestFinished } from 'vitest';
import { COMMAND, EXAMPLES, sandbox, sandboxWithModel } from './command.ts';

const TRIAGE = join(EXAMPLES, 'graphs/triage.json');
const graph = (...nodes) => JSON.stringify({ name: 'flow', nodes });

it('runs a graph node by node, and prints the last output', async () => {
  const { server, run } = await sandboxWithModel();
  server.script(
    'Refund',
    { calls: [{ name: 'refund', input: { order: 'A-1041' } }] },
    'Paid back.',
    'Sorry!',
  );
  const { code, stdout, stderr } = await run(['-a', TRIAGE, '--input', 'ticket=a=b']);
  expect({ code, stdout }).toEqual({ code: 0, stdout: 'Sorry!\n' });
  expect(stderr).toMatch(/▸ Sort.*▸ Refund.*✓ refund.*▸ Reply/s);
  expect(server.requests.map(({ tools }) => tools.length)).toEqual([0, 1, 1, 0]);
  expect(server.requests[3].messages[0].text).toBe('Ticket: a=b\nWhat we did: Paid back.');
});

it('takes a missing input or a fault as bad usage, before any request', async () => {
  const nodes = [
    { name: 'A', usr_prompt: 'a', next: 'B' },
    { name: 'B', usr_prompt: 'b', tools: ['file_raed'] },
  ];
  const { server, run } = await sandboxWithModel({ 'g.json': graph(...nodes) });
  expect(await run(['-a', TRIAGE])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--input ticket='),
  });
  expect(await run(['-a', 'g.json'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('mean file_read'),
  });
  expect(server.requests).toEqual([]);
  const { tools, problems } = (await run(['list', '--only', '--json', '-a', 'g.json', '-a', TRIAGE])).json();
  expect([tools.map(({ name }) => name), problems.length]).toEqual([['triage'], 1]);
});

it("holds a tool node to the user's rules, with no model", async () => {
  const write = {
    name: 'W',
    type: 'tool',
    tool_name: 'file_write',
    tool_args: { filename: 'a.txt', data: '{{ ctx.input }}' },
  };
  const { run, cwd } = sandbox({ 'g.json': graph(write) });
  const denied = await run(['-a', 'g.json', '--json', 'hi']);
  expect([denied.code, denied.json().usedTools[0].error.code, existsSync(join(cwd, 'a.txt'))]).toEqual([
    1,
    'denied',
    false,
  ]);
  const called = await run([
    'call',
    'flow',
    '{"input_str": "hi"}',
    '-a',
    'g.json',
    '--only',
    '--allow',
    'file_write',
  ]);
  expect([called.code, existsSync(join(cwd, 'a.txt'))]).toEqual([0, true]);
});

it('sends another host only the key that the node names', async () => {
  const elsewhere = await startWireServer();
  onTestFinished(() => elsewhere.close());
  const { server, run, write } = await sandboxWithModel();
  const node = (name, base_url, more) => ({ name, usr_prompt: name, model: 'm', base_url, ...more });
  write(
    'g.json',
    graph(
      node('A', elsewhere.baseURL, { next: 'B' }),
      node('B', elsewhere.baseURL, { api_key_env: 'MINE', next: 'C' }),
      node('C', server.env.OPENAI_BASE_URL),
    ),
  );
  for (const each of [server, elsewhere]) each.always('ok');
  expect((await run(['-a', 'g.json'], { env: { MINE: 'mine', OPENAI_API_KEY: 'usual' } })).code).toBe(0);
  const keys = [...elsewhere.requests, ...server.requests].map(({ headers }) => headers.authorization);
  expect(keys).toEqual([undefined, 'Bearer mine', 'Bearer usual']);
});

it('serves a graph over MCP, to another graph that names the server', async () => {
  const serve = `"${process.execPath}" "${COMMAND}" serve -a inner.json`;
  const { run } = sandbox({
    'notes.txt': 'remember the milk',
    'flows/inner.json': graph({
      name: 'R',
      type: 'tool',
      tool_name: 'file_read',
      tool_args: { filename: '{{ ctx.input }}' },
    }),
    'flows/outer.json': graph({
      name: 'C',
      type: 'tool',
      mcp: [serve],
      tool_name: 'flow',
      tool_args: { input_str: 'notes.txt' },
    }),
  });
  expect((await run(['-a', 'flows/outer.json'])).stdout).toContain('remember the milk');
});

it('prints Mermaid', async () => {
  const { stdout } = await sandbox().run(['-a', join(EXAMPLES, 'graphs/summarize.json'), '--mermaid']);
  expect(stdout).toContain('n2 -->|"says Draft"| n1');
});
