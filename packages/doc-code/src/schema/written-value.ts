import type { JsonSchema } from '@toolspan/tools-generics';
import { attempt } from '../attempt.ts';

/** The value that a `@default` or `@example` means for a schema. Nothing if it is prose or code, as in `Date.now()`. */
export function valueFor(schema: JsonSchema, text: string): unknown {
  const bare = text.replace(/^```\w*\s([\s\S]*)```$|^`([^`]*)`$/, '$1$2').trim();
  const [first = ''] = /^(?:"[^"]*"|'[^']*'|`[^`]*`|[^\s,;]+)/.exec(bare) ?? [];
  const readings = [bare, first.replace(/^`|`$/g, '')].flatMap((each) => [
    parseJson(each),
    parseJson(each.replace(/'([^'"]*)'/g, '"$1"')),
  ]);
  const asText = /^(null|undefined|)$/.test(bare) ? undefined : bare;
  return [...readings, asText].find((value) => value !== undefined && isOfType(schema, value));
}

/** Nothing if it is not JSON, or holds a number that would change on the way. */
export function parseJson(text: string): unknown {
  return attempt(() =>
    JSON.parse(text, (_, value) => {
      if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER) throw new RangeError();
      return value;
    }),
  );
}

function isOfType(schema: JsonSchema, value: unknown): boolean {
  if (Array.isArray(schema.anyOf)) return schema.anyOf.some((branch) => isOfType(branch, value));
  if (Array.isArray(schema.enum)) return schema.enum.includes(value);
  if ('const' in schema) return schema.const === value;
  if (!schema.type) return !schema.$ref || typeof value === 'object';
  const types = [schema.type].flat();
  if (Number.isInteger(value) && types.includes('integer')) return true;
  return types.includes(value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value);
}
