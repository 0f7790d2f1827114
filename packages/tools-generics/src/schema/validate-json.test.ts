import { validate } from '@cfworker/json-schema';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { check, integer, list, object, someKey, someValue, string } from '../../test/calls.ts';

describe('validate', () => {
  it('names each field and what it expected', async () => {
    const schema = {
      ...object({ unit: { enum: ['c', 'f'] }, days: list({ $ref: '#/$defs/day' }), city: string }, ['city']),
      additionalProperties: false,
      $defs: { day: { type: 'integer', minimum: 1 } },
    };
    const { error } = await check(schema, { unit: 'k', days: [0, 'x'], ctiy: 'Oslo' });
    expect(error.message).toBe(
      'Invalid input for f. city: required, but missing; ctiy: not allowed here; leave it out; ' +
        'unit: expected "c" or "f", got "k"; days[0]: expected at least 1, got 0; days[1]: expected integer, got "x"',
    );
  });

  it('speaks only of the branch of a union that was meant', async () => {
    const shape = (kind, size) => object({ kind: { const: kind }, [size]: integer }, ['kind', size]);
    const schema = { oneOf: [shape('circle', 'radius'), shape('square', 'side')] };
    expect((await check(schema, { kind: 'square' })).error.message).toMatch(
      /f\. side: required, but missing$/,
    );
    expect((await check(schema, { kind: 'oval' })).error.message).toMatch(
      /f\. kind: expected "circle" or "square", got "oval"$/,
    );
  });

  it.each([
    [{ type: 'string', nullable: true }, null, 3],
    [{ type: 'number', minimum: 0, exclusiveMinimum: true }, 1, 0],
    [{ type: 'string', pattern: '^[a-z]\\:\\-\\d$' }, 'a:-1', 'a1'],
    [{ type: 'any', maxLength: 1 }, 'a', 'ab'],
    [{ patternProperties: { '^x\\-': integer, '(?i)y': false } }, { 'x-a': 1, y: 1 }, { 'x-a': 'a' }],
    [{ items: [integer], additionalItems: false }, [1], [1, 2]],
    [{ dependencies: { a: ['b'], b: { required: ['c'] } } }, { b: 1, c: 1 }, { a: 1, c: 1 }],
    [{ format: 'url' }, 'http://localhost:1', `http://${'a'.repeat(99)} `],
    [{ format: 'constructor', type: 'string' }, 'a', 1],
    [{ multipleOf: 0.01 }, 19.99, 19.999],
    [{ type: 'string', pattern: '(?P<python>x)', required: true }, 'y', 3],
  ])('reads the dialect of %j', async (field, good, bad) => {
    expect((await check(object({ a: field }, ['a']), { a: good })).error).toBeUndefined();
    expect((await check(object({ a: field }, ['a']), { a: bad })).error.code).toBe('invalid_input');
  });

  it('judges and repairs by a schema that a reference finds under any keyword', async () => {
    const pet = object({
      age: integer,
      name: { type: 'string', nullable: true },
      friend: { $ref: '#/components/schemas/Pet' },
    });
    const schema = {
      ...object({ pet: { $ref: '#/components/schemas/Pet' } }),
      components: { schemas: { Pet: pet } },
    };
    expect((await check(schema, { pet: { friend: { age: 'old' } } })).error.message).toContain(
      'pet.friend.age: expected integer',
    );
    expect((await check(schema, { pet: { age: '3', name: null } })).output).toEqual({
      pet: { age: 3, name: null },
    });
  });

  it.each([
    [
      { type: 'integer', minimum: 4, multipleOf: 2 },
      3,
      'a: expected at least 4, got 3; a: expected a multiple of 2, got 3',
    ],
    [{ type: 'string', enum: ['x'] }, 1, 'a: expected "x", got 1'],
    [
      { uniqueItems: true },
      [
        { x: 1, y: 2 },
        { y: 2, x: 1 },
      ],
      'a[1]: repeats an earlier item',
    ],
    [{ maxProperties: 0 }, { x: 1 }, 'a: expected at most 0 fields, got an object'],
    [{ oneOf: [{}, {}] }, 1, 'a: fits 2 of the allowed forms, and must fit exactly one'],
    [{ additionalProperties: integer }, { '\ud800/%': true }, 'a.\ud800/%: expected integer, got true'],
  ])('says what is wrong for %j', async (field, a, message) => {
    expect((await check(object({ a: field }), { a })).error.message).toBe(`Invalid input for f. ${message}`);
  });

  it.each([object({ ns: list(integer) }), z.object({ ns: z.array(z.int()) })])(
    'names the first few of a great many failures (%#)',
    async (schema) => {
      const { error } = await check(schema, { ns: Array(150_000).fill('x') });
      expect(error.message).toMatch(
        /^Invalid input for f. ns\[0\]: .*ns\[11\]: expected integer, got "x"; and more$/,
      );
    },
  );

  it('takes a long list of unique items, and an image in a URI', async () => {
    const schema = object({ ids: { uniqueItems: true }, image: { format: 'uri' } });
    const input = { ids: [...Array(100_000).keys()], image: `data:image/png;base64,${'A'.repeat(1e7)}` };
    expect((await check(schema, input)).error).toBeUndefined();
  });

  it('ends on references that double at each level', async () => {
    const ref = (level) => ({ $ref: `#/$defs/${level}` });
    const $defs = {
      ...Array.from({ length: 50 }, (_, at) => ({ anyOf: [ref(at + 1), ref(at + 1)] })),
      50: string,
    };
    expect((await check({ ...ref(0), $defs }, {})).error.message).toContain('expected string');
  });

  it.each([
    [{ $ref: '#' }, 'refers to itself without end'],
    [{ anyOf: [string, { allOf: [{ $ref: '#' }] }] }, 'refers to itself without end'],
    [{ $ref: '#/$defs/lost' }, 'The reference #/$defs/lost points at nothing'],
    [object({ a: { pattern: '^(a+)+$' } }), 'A pattern in the schema takes too long'],
  ])('lays the fault on the schema %j', async (schema, message) => {
    expect((await check(schema, { a: `${'a'.repeat(60)}!` })).error).toEqual({
      code: 'invalid_input',
      message: expect.stringContaining(message),
    });
  });

  it('agrees with another validator', async () => {
    const value = someValue([0, 1, 2.5, '', 'a', '😀', true, null]);
    const size = fc.nat(2);
    const { schema } = fc.letrec((tie) => {
      const part = fc.oneof({ maxDepth: 3 }, fc.constantFrom(true, false, integer, string), tie('schema'));
      const parts = fc.array(part, { minLength: 1, maxLength: 3 });
      const fields = fc.array(fc.tuple(someKey, part), { maxLength: 2 }).map(Object.fromEntries);
      const keywords = [
        [fc.constantFrom('object', 'array', ['number', 'null']), 'type'],
        [value, 'const'],
        [fc.array(value, { minLength: 1, maxLength: 2 }), 'enum'],
        [fc.uniqueArray(someKey), 'required'],
        [fc.boolean(), 'uniqueItems'],
        [fc.constant('^a'), 'pattern'],
        [size, 'minimum exclusiveMaximum minLength maxLength minItems maxItems minProperties maxProperties'],
        [part, 'not if then else items contains additionalProperties propertyNames'],
        [parts, 'anyOf oneOf allOf prefixItems'],
        [fields, 'properties patternProperties dependentSchemas'],
      ].flatMap(([setting, names]) => names.split(' ').map((name) => fc.tuple(fc.constant(name), setting)));
      return { schema: fc.array(fc.oneof(...keywords), { maxLength: 3 }).map(Object.fromEntries) };
    });
    const property = fc.asyncProperty(schema, value, async (field, a) => {
      const { error } = await check(object({ a: field }), { a }, { repair: false });
      const { valid } = validate(a, structuredClone(field), '2020-12');
      expect(error?.message ?? 'passed').toMatch(valid ? 'passed' : /^Invalid input for f\. a/);
    });
    await fc.assert(property, { seed: 4, numRuns: 500 });
  });
});
