import { isRecord, type JsonPath, valueAt } from '../json/json.ts';
import type { JsonSchema } from '../schema/schema.ts';
import { validatorFor } from '../schema/validate-json.ts';

/** Each branch of a union as a schema that stands alone, kept so that its validator is prepared once. */
const standalone = new WeakMap<JsonSchema, JsonSchema>();

/** Copies a valid input, with a `Date` for each string that stands at one of the given places of its schema. */
export function reviveDates(input: unknown, root: JsonSchema, places: readonly JsonPath[]): unknown {
  const dates = new Set(places.map((place) => valueAt(root, place)));

  function accepts(branch: JsonSchema, value: unknown): boolean {
    const whole = standalone.get(branch) ?? { ...branch, $defs: root.$defs };
    standalone.set(branch, whole);
    return validatorFor(whole).failures(value).length === 0;
  }

  function revive(value: unknown, schema: unknown): unknown {
    if (!isRecord(schema)) return value;
    if (dates.has(schema)) return typeof value === 'string' ? new Date(value) : value;
    if (typeof schema.$ref === 'string') return revive(value, valueAt(root, schema.$ref.split('/').slice(1)));
    if (Array.isArray(schema.anyOf))
      return revive(
        value,
        schema.anyOf.find((branch) => accepts(branch, value)),
      );
    if (Array.isArray(value)) {
      return value.map((item, at) => revive(item, valueAt(schema, ['prefixItems', at]) ?? schema.items));
    }
    if (!isRecord(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, field]) => [key, revive(field, schemaOfField(schema, key))]),
    );
  }

  return revive(input, root);
}

function schemaOfField(schema: JsonSchema, key: string): unknown {
  const patterns = Object.entries(schema.patternProperties ?? {});
  return (
    valueAt(schema, ['properties', key]) ??
    patterns.find(([pattern]) => new RegExp(pattern, 'u').test(key))?.[1] ??
    schema.additionalProperties
  );
}
