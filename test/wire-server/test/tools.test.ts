import { describe, expect, test } from 'vitest';
import { after, object, setUp, tool, WIRES } from './wires.ts';

const text = { type: 'string' };
const AWKWARD = [
  { oneOf: [object({ path: text }, 'path'), object({ url: text }, 'url')] },
  { allOf: [object({ a: text }), { $ref: '#/$defs/B' }], $defs: { B: object({ b: text }) } },
  { $ref: '#/$defs/Args', $defs: { Args: object({ next: { $ref: '#/$defs/Args', description: 'More' } }) } },
  object({ tags: { type: 'array' }, pair: { type: 'array', items: [text, text] } }),
  object({ unit: { ...text, default: 'm' }, env: { type: 'object', additionalProperties: text } }),
  object({ size: { type: ['integer', 'string', 'null'], minimum: 1 }, level: { enum: [1, 2] } }, 'missing'),
  object({ 'filter[name]': text, any: true, kind: { oneOf: [{ const: 'a' }, { const: 3 }] } }),
  { $schema: 'http://json-schema.org/draft-07/schema#', type: 'object' },
  {},
].map((schema, index) => tool(`tool_${index}`, schema));

describe.each(WIRES)('%s', (wire) => {
  test.each([{}, { strict: true }, { id: 'gemini-3-pro' }])(
    'awkward schemas are all taken at once (%j)',
    async (options) => {
      const { server, ask } = await setUp(wire, options);
      server.script('Fine');
      expect((await ask({ tools: AWKWARD })).warnings).toEqual([]);
      expect(server.requests.map(({ tools }) => tools.length)).toEqual([AWKWARD.length]);
    },
  );

  test('names that a provider refuses are callable, also once the tool is no longer offered', async () => {
    const { server, ask } = await setUp(wire);
    const names = [`${'a'.repeat(67)}xzz`, `${'a'.repeat(67)}yzz`, 'math.hypot', '天気'];
    server.always(() => ({ calls: server.requests[0]?.tools.map(({ name }) => ({ name })) }));
    const first = await ask({ tools: names.map((name) => tool(name)) });
    expect(first.calls.map(({ name }) => name)).toEqual(names);
    const second = await ask({ tools: [tool('other')], messages: after(first) });
    expect(second.calls.map(({ name }) => name)).toEqual(names);
  });

  test('one schema that no provider takes leaves the other 40 working, with one warning', async () => {
    const { server, ask } = await setUp(wire);
    server.always('Fine');
    const tools = [tool('broken', text), ...Array.from({ length: 40 }, (_, index) => tool(`good_${index}`))];
    const warnings = [...(await ask({ tools })).warnings, ...(await ask({ tools })).warnings];
    expect(warnings).toEqual([expect.stringContaining('"broken" was left out')]);
    expect(server.requests.map((request) => request.tools.length)).toEqual([40, 40]);
  });

  test('a schema that only the server finds fault with is left out too', async () => {
    const { server, ask } = await setUp(wire);
    server.always('Fine');
    const tools = [
      tool('good'),
      tool('show_image', object({ n: { type: 'array', items: text, uniqueItems: 'yes' } })),
    ];
    expect((await ask({ tools })).warnings).toEqual([expect.stringContaining('"show_image" was left out')]);
    await ask({ tools });
    expect(server.requests.map(({ body }) => body.tools.length)).toEqual([2, 1, 1]);
  });

  test('in strict mode, an optional field that was not given arrives as absent', async () => {
    const { server, ask } = await setUp(wire, { strict: true });
    server.script({
      calls: [{ name: 'find', input: wire === 'anthropic' ? { q: 'a' } : { q: 'a', limit: null } }],
    });
    const reply = await ask({
      tools: [tool('find', object({ q: text, limit: { type: 'integer', default: 5 } }, 'q'))],
    });
    expect(JSON.stringify(server.requests[0]?.body.tools)).toContain('"strict":true');
    expect(reply.calls[0]?.input).toEqual({ q: 'a' });
  });

  test('150 tools make a valid request', async () => {
    const { server, model, ask } = await setUp(wire);
    server.script('Fine');
    const { warnings } = await ask({
      tools: Array.from({ length: 150 }, (_, index) => tool(`tool_${index}`)),
    });
    expect(server.requests[0]?.tools).toHaveLength(model.maxTools ?? 150);
    expect(warnings).toEqual(wire === 'chat' ? [expect.stringContaining('22 were left out')] : []);
  });
});

test('Gemini behind another name gets its schemas once it has refused a reference', async () => {
  const { server, ask } = await setUp('chat');
  server.always(({ body }) =>
    JSON.stringify(body).includes('$ref')
      ? {
          status: 400,
          raw: '[{"error":{"code":400,"message":"Unknown name \\"$ref\\" at tools[0].function_declarations[2].parameters"}}]',
        }
      : 'Fine',
  );
  expect(await ask({ tools: AWKWARD })).toMatchObject({ shown: 'Fine', warnings: [] });
  expect(server.requests[1]?.tools).toHaveLength(AWKWARD.length);
});
