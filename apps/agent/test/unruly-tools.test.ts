import { existsSync, readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { sandboxWithModel } from './command.ts';

const FILES = {
  'unruly.js': `import { writeFileSync } from 'node:fs';
import { factoryTool } from '@toolspan/tools-generics';
export const quit = factoryTool('quit', async () => { await null; process.exit(0); });
export const spin = factoryTool('spin', () => { writeFileSync('spinning', ''); for (;;); });
export const wait = factoryTool('wait', () => new Promise(() => {}));
export const flood = factoryTool('flood', (letter) => letter.repeat(60_000));`,
};
const TOOLS = ['--only', '--tools', 'unruly.js', '--json'];
const calling = (name, input = {}) => ({ calls: [{ name, input }] });

it('goes on after a tool that calls process.exit, and one that never yields', async () => {
  const { server, run } = await sandboxWithModel(FILES);
  server.script(calling('quit'), calling('spin'), 'Still here.');
  const { text, usedTools } = (await run([...TOOLS, '--tool-timeout', '1', 'Go'])).json();
  expect(text).toBe('Still here.');
  expect(usedTools.map(({ error }) => error)).toMatchObject([
    { code: 'tool_error', message: expect.stringContaining('process.exit(0)') },
    { code: 'timeout' },
  ]);
});

it("stops a graph's tool that never yields", async () => {
  const graph = JSON.stringify({ nodes: [{ name: 'Spin', type: 'tool', tool_name: 'spin' }] });
  const { run } = await sandboxWithModel({ ...FILES, 'graph.json': graph });
  const { json } = await run([...TOOLS, '--tool-timeout', '1', '-a', 'graph.json']);
  expect(json().usedTools).toMatchObject([{ error: { code: 'timeout' } }]);
});

it('takes Ctrl-C in a tool that never yields', async () => {
  const { start, cwd } = await sandboxWithModel(FILES);
  const { child, ended } = start(['call', 'spin', ...TOOLS]);
  await vi.waitFor(() => expect(existsSync(join(cwd, 'spinning'))).toBe(true), 30_000);
  child.kill('SIGINT');
  const { code, json } = await ended;
  expect([code, json().error.code]).toEqual([130, 'cancelled']);
});

it('says so when a call with no time limit can never end', async () => {
  const { run } = await sandboxWithModel(FILES);
  const { code, json } = await run(['call', 'wait', ...TOOLS, '--tool-timeout', '0']);
  expect([code, json().error.message]).toEqual([1, expect.stringContaining('nothing can settle')]);
});

it('removes saved results after a week', async () => {
  const { server, run } = await sandboxWithModel(FILES);
  async function flood(letter) {
    server.script(calling('flood', { letter }), 'Done.');
    await run([...TOOLS, 'Go']);
    return /in the file (\S+)/.exec(server.requests.at(-1).messages.at(-1).text)[1];
  }
  const [old, recent] = [await flood('a'), await flood('b')];
  utimesSync(old, 0, 0);
  const latest = await flood('c');
  expect(
    readdirSync(join(old, '..'))
      .map((name) => join(old, '..', name))
      .sort(),
  ).toEqual([recent, latest].sort());
});
