import { validate } from '@cfworker/json-schema';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { call, check, integer, list, number, object, someKey, someValue, string } from '../../test/calls.ts';

describe('repair', () => {
  it.each([
    [object({ tags: list(string) }), { tags: '["a","b"]' }, { tags: ['a', 'b'] }, ['tags']],
    [object({ n: integer, s: string }), { n: '3', s: '["a"]' }, { n: 3, s: '["a"]' }, ['n']],
    [object({ n: integer }), { n: null }, {}, ['n']],
    [object({ ns: list(integer) }), '{"ns": "[\\"1\\"]"}', { ns: [1] }, ['input', 'ns', 'ns[0]']],
    [object({ n: { anyOf: [integer, { type: 'null' }] } }), { n: '4' }, { n: 4 }, ['n']],
    [
      z.object({ on: z.boolean(), n: z.number().optional() }),
      { on: 'true', n: null },
      { on: true },
      ['on', 'n'],
    ],
    [
      { anyOf: [object({ id: string, n: integer }), object({ id: integer, k: integer }, ['k'])] },
      { id: '1', n: '2' },
      { id: '1', n: 2 },
      ['n'],
    ],
  ])('finds the one reading that passes (%#)', async (schema, input, output, paths) => {
    const record = await check(schema, input);
    expect(record).toMatchObject({ input: output, output });
    expect(record.repairs.map((repair) => repair.path)).toEqual(paths);
  });

  it.each([
    ['cut-off JSON', object({ tags: list(string) }), { tags: '["a","b' }],
    ['a number that would lose digits', object({ n: integer }), { n: '12345678901234567890' }],
    ['null for a required field', object({ n: integer }, ['n']), { n: null }],
    [
      'two readings, one of them shorter',
      { anyOf: [object({ a: integer }), object({ b: integer, c: integer })] },
      { a: '1', b: '2', c: '3' },
    ],
    ['a number that JSON cannot carry', object({ n: number }), { n: '1e999' }],
    ['two readings', { anyOf: [object({ a: integer }), object({ b: integer })] }, { a: '1', b: '2' }],
  ])('does not guess at %s', async (_, schema, input) => {
    expect(await check(schema, input)).toMatchObject({
      input,
      repairs: [],
      error: { code: 'invalid_input' },
    });
  });

  it.each([
    object({ price: number, qty: integer, size: integer, note: string }),
    z.object({ price: z.number(), qty: z.int(), size: z.int(), note: z.string().optional() }),
  ])('blames only the fields that it could not have mended (%#)', async (schema) => {
    const { error } = await check(schema, { price: 'abc', qty: '7', size: '1.5', note: null });
    expect(error.message.match(/\b(price|qty|size|note):/g)).toEqual(['price:', 'size:']);
  });

  it('can be turned off', async () => {
    expect((await check(object({ n: integer }), { n: '3' }, { repair: false })).error.code).toBe(
      'invalid_input',
    );
  });

  it('undoes any quoting of fields, and leaves a valid input alone', async () => {
    const schema = object({
      s: string,
      n: integer,
      ns: list(integer),
      o: object({ on: { type: 'boolean' } }),
    });
    const valid = fc.record({
      s: fc.json(),
      n: fc.integer(),
      ns: fc.array(fc.integer()),
      o: fc.record({ on: fc.boolean() }),
    });
    const property = fc.asyncProperty(valid, fc.subarray(['n', 'ns', 'o']), async (input, quoted) => {
      const sent = {
        ...input,
        ...Object.fromEntries(quoted.map((key) => [key, JSON.stringify(input[key])])),
      };
      const record = await check(schema, sent);
      expect(record.output).toEqual(input);
      expect(record.repairs).toHaveLength(quoted.length);
    });
    await fc.assert(property, { seed: 1 });
  });

  it('answers any input with a record, and never changes the request', async () => {
    const schema = object({ a: { oneOf: [list({ $ref: '#' }), integer, false] }, b: { enum: [1, 'x'] } }, [
      'a',
    ]);
    const property = fc.asyncProperty(
      fc.dictionary(fc.constantFrom('a', 'b', '__proto__'), fc.jsonValue()),
      async (input) => {
        const before = JSON.stringify(input);
        const { error } = await check(schema, input);
        expect(error?.message ?? 'Invalid input for f. passed').toMatch(/^Invalid input for f\. \S/);
        expect(JSON.stringify(input)).toBe(before);
      },
    );
    await fc.assert(property, { seed: 2, numRuns: 300 });
  });

  it('leaves a field that suits the branch that was meant, however many others need repair', async () => {
    const branch = (id) => object({ id, ns: list(integer) });
    const ns = Array(20).fill('1');
    const { output } = await check({ anyOf: [branch(integer), branch(string)] }, { id: '7', ns });
    expect(output).toEqual({ id: '7', ns: ns.map(Number) });
  });

  it('reads unions that nest sixty deep', async () => {
    const node = (op) => object({ of: { $ref: '#' }, n: integer, op: { const: op } }, ['op']);
    const nested = (n) => Array.from({ length: 60 }).reduce((of) => ({ of, n, op: 'or' }), { op: 'or' });
    expect((await check({ oneOf: ['and', 'not', 'or'].map(node) }, nested('1'))).output).toEqual(nested(1));
  });

  it('gives equal strings values of their own', async () => {
    const options = { inputSchema: list(list(integer)), input: ['[1]', '[1]'] };
    expect((await call(([first, second]) => first === second, options)).output).toBe(false);
  });

  it('makes only the edits that every reading makes', async () => {
    const leaves = fc.constantFrom(integer, string, { type: 'null' }, { const: 1 }, list(integer), {});
    const { schema } = fc.letrec((tie) => ({
      schema: fc.oneof(
        { maxDepth: 3 },
        leaves,
        tie('schema').map(list),
        fc
          .tuple(fc.array(fc.tuple(someKey, tie('schema')), { maxLength: 3 }), fc.subarray(['a']))
          .map(([fields, required]) => object(Object.fromEntries(fields), required)),
        fc
          .tuple(fc.constantFrom('anyOf', 'allOf'), fc.array(tie('schema'), { minLength: 2, maxLength: 3 }))
          .map(([keyword, parts]) => ({ [keyword]: parts })),
      ),
    }));
    const property = fc.asyncProperty(schema, someValue([1, '1', '2', '[1]', null]), async (field, a) => {
      const root = object({ a: field });
      const { error, output, repairs } = await check(root, { a });
      const passing = readingsOf({ a }).filter(
        ([value]) => validate(value, structuredClone(root), '2020-12').valid,
      );
      if (passing.some(([, edits]) => !edits.length)) expect([error, repairs]).toEqual([undefined, []]);
      if (error) return;
      expect(passing.map(([value]) => JSON.stringify(value))).toContain(JSON.stringify(output));
      for (const [, edits] of passing)
        expect(edits).toEqual(expect.arrayContaining(repairs.map(({ path }) => path)));
    });
    await fc.assert(property, { seed: 3, numRuns: 300 });
  });
});

/** Every way to read a value, each with the places of its edits. */
function readingsOf(value, at = '') {
  if (typeof value === 'string')
    return [
      [value, []],
      [JSON.parse(value), [at]],
    ];
  if (typeof value !== 'object' || value === null) return [[value, []]];
  const isList = Array.isArray(value);
  let readings = [[[], []]];
  for (const [key, child] of Object.entries(value)) {
    const place = isList ? `${at}[${key}]` : at ? `${at}.${key}` : key;
    const ways = readingsOf(child, place).map(([read, edits]) => [[[key, read]], edits]);
    if (child === null && !isList) ways.push([[], [place]]);
    readings = readings.flatMap(([fields, edits]) =>
      ways.map(([field, more]) => [
        [...fields, ...field],
        [...edits, ...more],
      ]),
    );
  }
  return readings.map(([fields, edits]) => [
    isList ? fields.map(([, item]) => item) : Object.fromEntries(fields),
    edits,
  ]);
}
