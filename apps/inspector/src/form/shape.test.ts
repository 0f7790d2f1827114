import fc from 'fast-check';
import { createElement } from 'react';
import { renderToString } from 'react-dom/server';
import { expect, it } from 'vitest';
import { SchemaForm } from './schema-form.tsx';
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

it('ends on types that lead back to themselves in many ways', () => {
  const many = Array.from({ length: 20 }, () => ({ $ref: '#' }));
  const properties = { ...many };
  for (const schema of [{ anyOf: many }, { allOf: many }, { properties, required: Object.keys(properties) }])
    expect(JSON.stringify(blankOf(schema, schema) ?? null).length).toBeLessThan(10_000);
});

it('draws a form for any schema and any value', () => {
  const junk = fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.constant({ toString: 1, valueOf: 1 }));
  const type = fc.constantFrom('string', 'integer', 'array', 'object', 'boolean', 'null');
  const key = fc.constantFrom('a', 'b', '__proto__', 'constructor', '');
  const { schema } = fc.letrec((tie) => {
    const inner = fc.oneof({ maxDepth: 2 }, junk, { arbitrary: tie('schema'), weight: 5 });
    const list = fc.array(inner, { maxLength: 2 });
    const keywords = {
      type: fc.oneof(type, type, fc.array(type), junk),
      $ref: fc.constantFrom('#', '#/properties/a', '#/items', '#/%', '#/%ff', '#/__proto__', 'other.json'),
      properties: fc.dictionary(key, inner, { maxKeys: 2 }),
      required: fc.array(key),
      items: fc.oneof(inner, list),
      ...{ anyOf: list, allOf: list, prefixItems: list, additionalProperties: inner },
      ...{ enum: junk, default: junk, format: junk, title: junk, minimum: junk, maxItems: junk },
    };
    const keyword = fc.oneof(
      ...Object.entries(keywords).map(([name, value]) => fc.tuple(fc.constant(name), value)),
    );
    return { schema: fc.array(keyword, { maxLength: 5 }).map(Object.fromEntries) };
  });
  const property = fc.property(schema, fc.option(fc.dictionary(key, junk)), (root, given) => {
    const value = given ?? blankOf(root, root);
    expect(renderToString(createElement(SchemaForm, { schema: root, value }))).toMatch(/^</);
  });
  fc.assert(property, { seed: 8, numRuns: 300 });
});
