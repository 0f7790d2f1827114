import type { JsonSchema, Message } from '@toolspan/tools-generics';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { setUp, tool, WIRES } from './wires.ts';

const name = fc.constantFrom('a', 'b', 'two words', '__proto__');
const { schema } = fc.letrec<{ schema: JsonSchema }>((tie) => {
  const inner = tie('schema');
  const list = fc.array(inner, { minLength: 1, maxLength: 2 });
  const leaf = fc.constantFrom<JsonSchema>(
    ...[
      {},
      { type: 'string', format: 'uri' },
      { type: ['array', 'number'] },
      { const: 1 },
      { enum: ['x', null] },
    ],
    ...[{ type: 'object' }, { $ref: '#' }, { $ref: '#/$defs/Thing', default: null }],
  );
  return {
    schema: fc.oneof(
      { maxDepth: 3 },
      leaf,
      fc.record({
        type: fc.constant('object'),
        properties: fc.dictionary(name, inner),
        required: fc.array(name, { maxLength: 2 }),
      }),
      fc.record({ type: fc.constant('array'), items: fc.oneof(inner, list) }),
      fc.dictionary(fc.constantFrom('anyOf', 'oneOf', 'allOf'), list, { minKeys: 1, maxKeys: 1 }),
    ),
  };
});

const id = fc.constantFrom('', 'a', 'b', 'fn:0', 'x'.repeat(70));
const text = fc.record({ type: fc.constant('text'), text: fc.constantFrom('', ' ', 'Hi ') });
const content = fc.array(
  fc.oneof(text, fc.constant({ type: 'image', data: 'AAAA', mimeType: 'image/png' })),
  { maxLength: 2 },
);
const call = fc.record({ type: fc.constant('call'), id, name, input: fc.constantFrom({}, [], null) });
const message = fc.oneof(
  fc.record({ role: fc.constant('user'), content }),
  fc.record({ role: fc.constant('tool'), callId: id, name, content, isError: fc.boolean() }),
  fc.record({
    role: fc.constant('assistant'),
    content: fc.array(fc.oneof(text, call, fc.constant({ type: 'reasoning', text: 'Hm' })), { maxLength: 4 }),
  }),
) as fc.Arbitrary<Message>;

describe.each(WIRES)('%s', (wire) => {
  test.each([{}, { strict: true }, { id: 'gemini' }])(
    'no schema has a request refused (%j)',
    async (options) => {
      const { server, ask } = await setUp(wire, options);
      server.always('Fine');
      const root = fc
        .tuple(schema, schema, schema)
        .chain(([a, b, Thing]) =>
          fc.constantFrom(
            { ...a, $defs: { Thing } },
            { type: 'object', properties: { a, b }, $defs: { Thing } },
          ),
        );
      await fc.assert(
        fc.asyncProperty(root, async (inputSchema) => {
          const before = server.requests.length;
          await ask({ tools: [tool('any', inputSchema)] });
          expect(server.requests[before]?.refused).toBeUndefined();
        }),
        { seed: 1, numRuns: 60 },
      );
    },
  );

  test('no history has a request refused', async () => {
    const { server, ask } = await setUp(wire);
    server.always('Fine');
    await fc.assert(
      fc.asyncProperty(fc.array(message, { maxLength: 8 }), fc.boolean(), async (messages, hasTools) => {
        const before = server.requests.length;
        // Growing, as in a run, so that what was written for a shorter history is used again.
        for (const length of [messages.length - 2, messages.length - 1, messages.length]) {
          await ask({ messages: messages.slice(0, length), tools: hasTools ? [tool('a')] : [] });
        }
        expect(server.requests.slice(before).flatMap(({ refused }) => refused ?? [])).toEqual([]);
      }),
      { seed: 1, numRuns: 60 },
    );
  });
});
