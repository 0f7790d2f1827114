import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { sandboxWithModel } from './command.ts';

const WORK = `import { appendFileSync } from 'node:fs';
import { wrapMCPTool } from '@toolspan/tools-generics';
export const work = wrapMCPTool({
  name: 'work',
  async handler({ id, size }) {
    appendFileSync('ran.txt', id + '\\n');
    await new Promise((resolve) => setTimeout(resolve, 2));
    return id + ' ' + 'x'.repeat(size);
  },
});
export const memory = wrapMCPTool({ name: 'memory', handler: () => process.resourceUsage().maxRSS * 1024 / 1e6 });`;
const TOOLS = ['--only', '--tools', 'work.js'];

it('opens whole after kill -9 at each of 100 moments', async () => {
  const { server, start, run, cwd, home } = await sandboxWithModel({ 'work.js': WORK });
  const moments = fc.sample(fc.record({ step: fc.integer({ min: 1, max: 4 }), delayMs: fc.nat(25) }), {
    seed: 9,
    numRuns: 100,
    unbiased: true,
  });
  const ranFile = join(cwd, 'ran.txt');
  const ran = () => (existsSync(ranFile) ? readFileSync(ranFile, 'utf8') : '');

  for (const [round, { step, delayMs }] of moments.entries()) {
    for (const path of [ranFile, join(home, 'conversations')]) rmSync(path, { recursive: true, force: true });
    let steps = 0;
    server.always(({ messages }) => {
      // After a kill in the first step, Anthropic's format joins the two prompts.
      if (messages.at(-1).text.endsWith('Status?')) return 'Resumed.';
      if (++steps === step) setTimeout(() => agent.child.kill('SIGKILL'), delayMs);
      return {
        calls: ['a', 'b'].map((name) => ({ name: 'work', input: { id: `${steps}${name}`, size: 20_000 } })),
      };
    });
    const agent = start([...TOOLS, '--context-window', '9000000', 'Work']);
    await agent.ended;
    const ranBefore = ran();

    // The server refuses a history in which a call has no result.
    const model = ['openai:test', 'openai-chat:test', 'anthropic:test'][round % 3];
    const resumed = await run([
      ...TOOLS,
      '--context-window',
      '9000000',
      '-m',
      model,
      '--resume',
      '-p',
      'Status?',
    ]);
    expect([resumed.code, resumed.stdout]).toEqual([0, 'Resumed.\n']);
    const results = server.requests.at(-1).messages.filter((message) => message.role === 'tool');
    const whole = results.filter(({ text }) => /^\d+[ab] x{20000}$/.test(text));
    expect(whole.length).toBeGreaterThanOrEqual((steps - 1) * 2);
    expect(results.length).toBeGreaterThanOrEqual(ranBefore.split('\n').length - 1);
    expect(ran()).toBe(ranBefore);
    server.requests.length = 0;
  }
}, 1_800_000);

it('stays under 250 MB through 1,000 steps', async () => {
  const { server, run } = await sandboxWithModel({ 'work.js': WORK });
  let steps = 0;
  server.always(({ tools }) => {
    server.requests.length = 0;
    if (!tools.length) return 'So far, work.';
    if (++steps < 999) return { calls: [{ name: 'work', input: { id: `${steps}`, size: 4000 } }] };
    return steps === 999 ? { calls: [{ name: 'memory', input: {} }] } : 'Done.';
  });
  const { text, usedTools } = (await run([...TOOLS, '--json', '--max-steps', '1000', 'Work'])).json();
  expect([text, usedTools.length]).toEqual(['Done.', 999]);
  expect(usedTools.at(-1).output).toBeLessThan(250);
  console.info(`Peak memory of 1,000 steps: ${Math.round(usedTools.at(-1).output)} MB`);
});
