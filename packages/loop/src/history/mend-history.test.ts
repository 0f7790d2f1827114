import { scriptedModel } from '@toolspan/testing';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { expectValid } from '../../test/expect-valid.ts';
import { createAgent } from '../index.ts';

const id = fc.constantFrom('a', 'b', '__proto__');
const part = fc.oneof(
  fc.record({ type: fc.constantFrom('text', 'reasoning', 'image'), text: fc.string() }),
  fc.record({ type: fc.constant('call'), id, name: id, input: fc.constant({}) }),
  fc.jsonValue({ maxDepth: 1 }),
);
const message = fc.record({
  role: fc.constantFrom('user', 'assistant', 'tool', 'system'),
  callId: id,
  content: fc.oneof(fc.array(part), part),
});

it('makes a valid request of any history, and then leaves it alone', async () => {
  const property = fc.asyncProperty(fc.array(fc.oneof(message, message, part)), async (history) => {
    const model = scriptedModel(['One.', 'Two.']);
    const agent = createAgent({ model, history });
    expect([(await agent.run('Go')).text, (await agent.run('On')).text]).toEqual(['One.', 'Two.']);
    const [first, second] = model.requests.map(({ messages }) => messages);
    expectValid(first);
    expect(second.slice(0, first.length)).toEqual(first);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

it('takes a history whose content is plain text', () => {
  const agent = createAgent({ model: scriptedModel([]), history: [{ role: 'user', content: 'Hi' }] });
  expect(agent.history).toEqual([{ role: 'user', content: [{ type: 'text', text: 'Hi' }] }]);
});
