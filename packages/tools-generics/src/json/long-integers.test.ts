import fc from 'fast-check';
import { expect, it } from 'vitest';
import { z } from 'zod';
import { check, integer, list, number, object, string } from '../../test/calls.ts';

it.each([
  [object({ id: number }), '{"id":9007199254740993}', 'id'],
  [{}, '{"a":[1,-10000000001234567891]}', 'a[1]'],
  [z.object({ id: z.number() }), '{"id":170141183460469231731687303715884105727}', 'id'],
  [object({ id: string }), '{"id":12345678901234567890}', 'id'],
  [object({ id: number }), '{"id":"9007199254740993"}', 'id'],
  [object({ ids: list(number) }), '{"ids":"[1, 9007199254740993.0]"}', 'ids'],
])('refuses an integer that may have lost digits (%#)', async (schema, text, field) => {
  expect((await check(schema, JSON.parse(text))).error).toEqual({
    code: 'invalid_input',
    message: expect.stringContaining(
      `f. ${field}: an integer past 2^53 loses digits as a JSON number. Send it as a string`,
    ),
  });
});

it.each([
  2 ** 53 - 1,
  1e300,
  6.02214076e23,
  1e20,
  1e18,
  8.987551787e16,
  -Number.MAX_VALUE,
  '1.23456789012e18',
  '1e300',
  '0.12345678901234567',
])('takes %j for a number', async (n) => {
  expect((await check(object({ n: number }), { n })).output).toEqual({ n: Number(n) });
});

it.each(['1000000000000000001', '"9007199254740993"'])(
  'refuses %s where an integer is wanted',
  async (id) => {
    const { error } = await check(object({ id: integer }), { id: JSON.parse(id) });
    expect(error.message).toContain('id: expected integer below 2^53');
  },
);

it('takes a long id as a string, also inside repaired JSON', async () => {
  const id = '12345678901234567890';
  expect((await check(object({ ids: list(string) }), { ids: `["${id}"]` })).output).toEqual({ ids: [id] });
});

it('never gives a tool another integer than was written', async () => {
  const long = fc.oneof(
    fc.bigInt(-(2n ** 54n), 2n ** 54n),
    fc.bigInt(0n, 2n ** 64n),
    fc.bigInt(0n, 10n ** 60n),
  );
  const property = fc.asyncProperty(long, fc.constantFrom('', '"'), async (id, quote) => {
    const { output } = await check(object({ id: integer }), JSON.parse(`{"id":${quote}${id}${quote}}`));
    expect(output && BigInt(output.id)).toBe(Number.isSafeInteger(Number(id)) ? id : undefined);
  });
  await fc.assert(property, { seed: 6, numRuns: 300 });
});
