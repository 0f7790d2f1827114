import type { Json } from '@toolspan/tools-generics';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { readHistory, showHistory } from './history-items.ts';

const junk = fc.jsonValue({ maxDepth: 2 });
const mostly = (...usual: Json[]) => fc.oneof({ arbitrary: fc.constantFrom(...usual), weight: 9 }, junk);
const call_id = mostly('c1', 'c2', '__proto__');
const item = fc.oneof(
  fc.record({
    role: mostly('user', 'assistant', 'system'),
    content: mostly('Hi', '', '\ud800', null, [{ type: 'input_text', text: 'Hi' }]),
  }),
  fc.record({
    type: mostly('function_call'),
    call_id,
    name: mostly('peek'),
    arguments: mostly('{"__proto__":1}', '', '[', '1e999', { at: 1 }),
  }),
  fc.record({ type: mostly('function_call_output'), call_id, output: mostly('Seen', '') }),
);

it('reads any items as a history that stays as it is on the next round, or names the one that it cannot', () => {
  fc.assert(
    fc.property(fc.array(item, { maxLength: 6 }), (items) => {
      let history: ReturnType<typeof readHistory>['history'];
      try {
        ({ history } = readHistory(JSON.parse(JSON.stringify(items)), [], []));
      } catch (error) {
        expect((error as Error).message).toMatch(/^history\[\d\]/);
        return;
      }
      const shown = showHistory(history);
      const copies = shown.map((each) => structuredClone(each.item));
      expect(readHistory(copies, [], shown).history).toEqual(history);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

it.each<[Json, string]>([
  [{ role: 'assistant', content: null, tool_calls: [{ id: 'c1' }] }, 'has "tool_calls"'],
  [
    { type: 'function_call', call_id: 'c1', name: 'a', arguments: `${'['.repeat(99)}${']'.repeat(99)}` },
    'levels deep',
  ],
])('refuses an item that would be lost, or that no request could carry (%#)', (written, message) => {
  expect(() => readHistory([written], [], [])).toThrow(message);
});
