import { ModelError } from '@toolspan/provider';
import { scriptedModel } from '@toolspan/testing';
import { factoryTool, textOf } from '@toolspan/tools-generics';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { expectValid } from '../../test/expect-valid.ts';
import { createAgent } from '../index.ts';

const read = factoryTool('read', ({ size }) => 'x'.repeat(size));
const skill = factoryTool('skill', () => `Always rhyme. ${'y'.repeat(600)}`, {
  annotations: { pinned: true },
});
const charsOf = ({ messages }) =>
  messages.flatMap((message) => message.content).reduce((sum, part) => sum + (part.text ?? '').length, 0);

/** A model that makes the given steps, summarizes when it has no tools, and refuses a request past `maxChars`. */
function worker(steps, { maxChars = Infinity, contextWindow }) {
  let done = 0;
  const model = scriptedModel(
    (request) => {
      expectValid(request.messages);
      if (charsOf(request) > maxChars) return new ModelError('context_overflow', 'Too long.');
      if (!request.tools) return 'SUMMARY';
      return steps[done++] ?? 'Done.';
    },
    { contextWindow },
  );
  const kinds = [];
  const onEvent = (event) => event.type === 'compaction' && kinds.push(event.kind);
  return { model, kinds, agent: createAgent({ model, tools: [read, skill], onEvent }) };
}

const reading = (size, text = '') => ({ text, calls: [{ name: 'read', input: { size } }] });

describe('compaction', () => {
  it('fades old results first, and leaves the newest whole', async () => {
    const { agent, model, kinds } = worker(Array(8).fill(reading(5000)), { contextWindow: 8000 });
    await agent.run('go');
    const { messages } = model.requests.at(-1);
    expect(new Set(kinds)).toEqual(new Set(['faded']));
    expect(textOf(messages[2])).toContain('shortened');
    expect(textOf(messages.at(-1))).toHaveLength(5000);
  });

  it('keeps the ends of the transcript if the model gives no summary', async () => {
    const model = scriptedModel(['a'.repeat(9000), 'b'.repeat(9000), 'Fine.', ''], { contextWindow: 20_000 });
    const agent = createAgent({ model });
    for (const prompt of ['the task', 'go on', 'and now']) await agent.run(prompt);
    expect(await agent.compact()).toBe(true);
    expect(textOf(agent.history[0])).toMatch(/user: the task.*left out.*user: and now/s);
  });

  it("then summarizes, and keeps the prompt and a skill's instructions", async () => {
    const steps = [{ calls: [{ name: 'skill' }] }, ...Array(60).fill(reading(10, 'z'.repeat(1500)))];
    const { agent, model, kinds } = worker(steps, { contextWindow: 4000, maxChars: 16_000 });
    expect((await agent.run('the task')).stopReason).toBe('stop');
    expect(kinds.filter((kind) => kind === 'summary').length).toBeGreaterThan(1);
    const last = model.requests.at(-1).messages.map((message) => textOf(message));
    expect(last[0]).toContain('SUMMARY');
    expect(last[1]).toBe('the task');
    expect(last[3]).toBe(skill.use());
  });

  it('keeps a pinned prompt through later runs', async () => {
    const { agent } = worker([reading(300, 'z'.repeat(900))], {});
    agent.history = [{ role: 'user', content: [{ type: 'text', text: 'Always rhyme.' }], pinned: true }];
    await agent.run('go');
    await agent.compact();
    expect(agent.history.map((message) => textOf(message)).slice(1)).toEqual([
      'go',
      'Always rhyme.',
      'Done.',
    ]);
  });

  it('compacts when the provider says that the window overflowed', async () => {
    const { agent, kinds } = worker(Array(30).fill(reading(3000, 'z'.repeat(900))), { maxChars: 12_000 });
    expect((await agent.run('go')).text).toBe('Done.');
    expect(kinds).toContain('summary');
  });

  it('cuts a result that alone is more than the provider takes', async () => {
    const { agent } = worker([reading(40_000)], { maxChars: 9000 });
    expect((await agent.run('go')).text).toBe('Done.');
  });

  it("gives the provider's error when nothing can be freed", async () => {
    const { agent } = worker([], { maxChars: 10 });
    expect((await agent.run('a prompt that is too long')).error.code).toBe('context_overflow');
  });

  it('summarizes on request', async () => {
    const { agent } = worker([reading(300, 'z'.repeat(900))], {});
    await agent.run('go');
    expect(await agent.compact()).toBe(true);
    expect(agent.history.map((message) => textOf(message))).toEqual([
      expect.stringContaining('SUMMARY'),
      'go',
      'Done.',
    ]);
  });

  it('keeps every request valid and within a known window', async () => {
    const step = fc.record({
      sizes: fc.array(fc.nat(30_000), { minLength: 1, maxLength: 3 }),
      said: fc.nat(2000),
    });
    const property = fc.asyncProperty(fc.array(step, { maxLength: 30, size: 'max' }), async (plan) => {
      const steps = plan.map(({ sizes, said }) => ({
        text: 'z'.repeat(said),
        calls: sizes.map((size) => ({ name: 'read', input: { size } })),
      }));
      const { agent, model } = worker(steps, { contextWindow: 4000 });
      expect((await agent.run('go')).text).toBe('Done.');
      expect(Math.max(...model.requests.map(charsOf))).toBeLessThan(16_000);
    });
    await fc.assert(property, { seed: 11, numRuns: 40 });
  });
});
