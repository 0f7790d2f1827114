import { inlineRefs } from '@toolspan/provider/internal';
import type { JsonSchema } from '@toolspan/tools-generics';
import { isRecord } from '@toolspan/tools-generics/internal';
import { quoted } from '../finding.ts';

/** An input may only come to take more, and an output to give less. So one comparison serves both, turned round. */
type Side = 'input' | 'output';

/** How input that passed the old schema can fail the new one. */
export function inputBreaks(old: JsonSchema, now: JsonSchema): string[] {
  return misfits(inlined(old), inlined(now), 'input', 'input');
}

/** How output of the new schema can surprise a reader of the old one. */
export function outputBreaks(old: JsonSchema, now: JsonSchema): string[] {
  return misfits(inlined(now), inlined(old), 'output', 'output');
}

function inlined(schema: JsonSchema): JsonSchema {
  try {
    return inlineRefs(schema);
  } catch {
    return schema;
  }
}

/** The ways in which a value of `given` may fail `wanted`. */
function misfits(given: JsonSchema, wanted: JsonSchema, path: string, side: Side): string[] {
  const found = alternativesOf(given).flatMap((one) => {
    const tries = alternativesOf(wanted).filter((other) => typeFits(one, other));
    if (!tries.length) {
      const [from, to] = inOrder(typesOf(given), typesOf(wanted), side);
      return [`The type of ${path} changed from ${from} to ${to}.`];
    }
    const results = tries.map((other) => [
      ...valueMisfits(one, other, path, side),
      ...limitMisfits(one, other, path, side),
      ...partMisfits(one, other, path, side),
    ]);
    return results.reduce((best, each) => (each.length < best.length ? each : best));
  });
  return [...new Set(found)];
}

function inOrder<T>(given: T, wanted: T, side: Side): [old: T, now: T] {
  return side === 'input' ? [given, wanted] : [wanted, given];
}

/** Splits unions, lists of types and lists of values, so that each alternative has one type or none. */
function alternativesOf(schema: JsonSchema): JsonSchema[] {
  const { anyOf, oneOf, ...rest } = schema;
  const branches = anyOf ?? oneOf;
  if (Array.isArray(branches)) return branches.flatMap((branch) => alternativesOf({ ...rest, ...branch }));
  const values = 'const' in rest ? [rest.const] : rest.enum;
  if (Array.isArray(values)) return values.map((value) => ({ const: value, type: typeOfValue(value) }));
  return Array.isArray(rest.type) ? rest.type.map((type) => ({ ...rest, type })) : [rest];
}

function typeOfValue(value: unknown): string {
  if (value === null) return 'null';
  return Array.isArray(value) ? 'array' : Number.isInteger(value) ? 'integer' : typeof value;
}

function typesOf(schema: JsonSchema): string {
  return [...new Set(alternativesOf(schema).map(({ type }) => type ?? 'any'))].join(' or ');
}

function typeFits({ type }: JsonSchema, wanted: JsonSchema): boolean {
  return !wanted.type || type === wanted.type || (type === 'integer' && wanted.type === 'number');
}

function valueMisfits(given: JsonSchema, wanted: JsonSchema, path: string, side: Side): string[] {
  if (!('const' in wanted) || quoted([given.const]) === quoted([wanted.const])) return [];
  const value = 'const' in given ? quoted([given.const]) : `any ${given.type}`;
  return [`${path} ${side === 'input' ? 'no longer takes' : 'may now be'} ${value}.`];
}

const FLOORS = ['minimum', 'exclusiveMinimum', 'minLength', 'minItems', 'minProperties'];
const CEILINGS = ['maximum', 'exclusiveMaximum', 'maxLength', 'maxItems', 'maxProperties'];
/** Nobody can tell whether one of these takes all that another does, so any change counts. */
const OPAQUE = ['pattern', 'format', 'multipleOf', 'uniqueItems', 'not'];

function limitMisfits(given: JsonSchema, wanted: JsonSchema, path: string, side: Side): string[] {
  const tighter = [
    ...FLOORS.filter((key) => Number(wanted[key]) > Number(given[key] ?? (/imum/.test(key) ? -Infinity : 0))),
    ...CEILINGS.filter((key) => Number(wanted[key]) < Number(given[key] ?? Infinity)),
    ...OPAQUE.filter((key) => wanted[key] && quoted([wanted[key]]) !== quoted([given[key]])),
  ];
  return tighter.map((key) => {
    const [from, to] = inOrder(given[key], wanted[key], side).map((limit) => JSON.stringify(limit) ?? 'none');
    return `The ${key} of ${path} changed from ${from} to ${to}.`;
  });
}

function* partMisfits(given: JsonSchema, wanted: JsonSchema, path: string, side: Side): Generator<string> {
  const [has, wants] = [fieldsOf(given), fieldsOf(wanted)];
  const [before, after] = inOrder(has, wants, side);
  const gone = [...before.keys()].filter((name) => !after.has(name));
  for (const name of gone) yield `${path}.${name} is gone.`;
  for (const name of listOf(wanted.required)) {
    if (listOf(given.required).includes(name) || gone.includes(name as string)) continue;
    yield `${path}.${name} ${side === 'input' ? 'is now required' : 'may now be missing'}.`;
  }
  for (const [name, field] of has) {
    const other = wants.get(name);
    if (other) yield* misfits(field, other, `${path}.${name}`, side);
  }
  if (side === 'input' && wanted.additionalProperties === false && given.additionalProperties !== false)
    yield `${path} no longer takes fields that it does not list.`;
  if (isRecord(wanted.additionalProperties) && given.additionalProperties !== false)
    yield* misfits(schemaOf(given.additionalProperties), wanted.additionalProperties, `${path}.*`, side);
  if (isRecord(wanted.items) && given.items !== false)
    yield* misfits(schemaOf(given.items), wanted.items, `${path}[]`, side);
  for (const [place, item] of listOf(wanted.prefixItems).entries())
    yield* misfits(
      schemaOf(listOf(given.prefixItems)[place] ?? given.items),
      schemaOf(item),
      `${path}[${place}]`,
      side,
    );
}

/** The fields of an object, with those of each schema that it is `allOf`. */
function fieldsOf({ properties, allOf }: JsonSchema): Map<string, JsonSchema> {
  return new Map([
    ...listOf(allOf).flatMap((part) => [...fieldsOf(schemaOf(part))]),
    ...Object.entries(schemaOf(properties)).map(([name, field]) => [name, schemaOf(field)] as const),
  ]);
}

function schemaOf(value: unknown): JsonSchema {
  return isRecord(value) ? value : {};
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
