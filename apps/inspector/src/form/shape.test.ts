import { expect, it } from 'vitest';
import { blankOf, nameOf, shapeOf, variantFor } from './shape.ts';

it.each([
  [{ type: ['string', 'null'] }, 'union', 'string | null'],
  [{ anyOf: [{ const: 'a' }, { enum: ['b'] }, { type: 'null' }] }, 'enum', 'choice'],
  [{ allOf: [{ $ref: '#/$defs/a~1b' }], $defs: { 'a/b': { type: 'integer' } } }, 'number', 'integer'],
  [{ type: 'array', items: { $ref: '#' } }, 'list', 'list of list of list of …'],
  [{ type: 'object', additionalProperties: { type: 'string' } }, 'json', 'object'],
  [{ $ref: '#' }, 'json', 'any'],
  [{ $ref: 'https://schemas.example/a.json' }, 'json', 'any'],
])('reads %j as %s', (schema, kind, name) => {
  const shape = shapeOf(schema, schema);
  expect([shape.kind, nameOf(shape, schema)]).toEqual([kind, name]);
});

it('starts with the required defaults, fixed values and containers, and nothing optional', () => {
  const properties = {
    kind: { const: 'a' },
    size: { default: 3 },
    tags: { type: 'array' },
    name: { type: 'string' },
    extra: { default: 1 },
  };
  const schema = { properties, required: ['kind', 'size', 'tags', 'name'] };
  expect(blankOf(schema, schema)).toEqual({ kind: 'a', size: 3, tags: [] });
});

it('finds the variant that a value belongs to', () => {
  const tagged = (kind) => ({ properties: { kind: { const: kind } } });
  const variants = [{ type: 'number' }, { type: 'string' }, tagged('a'), tagged('b')];
  expect([1, '1', { kind: 'b' }].map((value) => variantFor(variants, value, {}))).toEqual([0, 1, 3]);
});
