import { isRecord, type Json, type JsonPath, valueAt } from '../json/json.ts';
import { schemasAt } from '../schema/prepare-schema.ts';
import type { JsonSchema } from '../schema/schema.ts';
import { Validation } from '../schema/validate-json.ts';

/** Copies a valid input, with a `Date` for each string that stands at one of the given places of its schema. */
export function reviveDates(input: Json, inputSchema: JsonSchema, places: readonly JsonPath[]): unknown {
  const validation = new Validation(inputSchema);
  const { schema } = validation;
  const dates = new Set(places.map((place) => valueAt(schema.root, place)));

  function revive(value: Json, part: unknown): unknown {
    if (!isRecord(part)) return value;
    if (dates.has(part)) return typeof value === 'string' ? new Date(value) : value;
    const branch = Array.isArray(part.anyOf) && part.anyOf.find((each) => validation.passes(value, each));
    const inner = schema.targetOf(part) ?? branch;
    if (inner) return revive(value, inner);
    const reviveAt = (child: Json, key: string | number): unknown =>
      revive(child, schemasAt(key, part, schema)[0]);
    if (Array.isArray(value)) return value.map(reviveAt);
    if (!isRecord(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, reviveAt(field, key)]));
  }

  return revive(input, schema.root);
}
