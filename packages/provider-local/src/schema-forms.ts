import type { JsonSchema } from '@toolspan/tools-generics';
import { isRecord } from '@toolspan/tools-generics/internal';

/** Unions inside intersections multiply. Past this many, the rest are not offered. */
const MAX_FORMS = 64;
/** Unions that refer to each other have countless paths. Past this many references, one allows every value. */
const MAX_REFERENCES = 500;

interface Walk {
  root: JsonSchema;
  references: number;
}

/**
 * The plain forms that a value may take: each has at most one `type`, and no `$ref`, `allOf`, `anyOf`,
 * `oneOf` or `const` at its top. Their properties and items are as they were.
 */
export function alternativesOf(schema: unknown, root: JsonSchema): JsonSchema[] {
  return expand(schema, { root, references: 0 }, []).flatMap((form) => {
    const types: unknown[] = [form.type ?? impliedType(form)].flat();
    if (form.nullable === true) types.push('null');
    if (Array.isArray(form.enum)) return form.enum.length > 0 ? [form] : [];
    return types.map((type) => ({ ...form, type }));
  });
}

function expand(schema: unknown, walk: Walk, visiting: readonly string[]): JsonSchema[] {
  if (!isRecord(schema)) return schema === false ? [] : [{}];
  const { $ref, allOf, anyOf, oneOf, ...own } = schema as JsonSchema;
  const factors: JsonSchema[][] = [];
  if (typeof $ref === 'string') {
    const target = walk.references++ < MAX_REFERENCES ? resolveRef($ref, walk.root) : true;
    factors.push(visiting.includes($ref) ? [] : expand(target, walk, [...visiting, $ref]));
  }
  if (Array.isArray(allOf)) factors.push(...allOf.map((part) => expand(part, walk, visiting)));
  for (const union of [anyOf, oneOf]) {
    if (Array.isArray(union)) factors.push(union.flatMap((part) => expand(part, walk, visiting)));
  }
  let forms = ['const' in own ? { ...own, enum: [own.const] } : own];
  for (const factor of factors) {
    const limit = Math.max(MAX_FORMS, factor.length, forms.length);
    forms = forms.flatMap((form) => factor.map((other) => merge(form, other))).slice(0, limit);
  }
  return forms;
}

function merge(a: JsonSchema, b: JsonSchema): JsonSchema {
  const merged = { ...a, ...b, description: a.description ?? b.description } as JsonSchema;
  if (Array.isArray(a.required) && Array.isArray(b.required))
    merged.required = [...a.required, ...b.required];
  const [ours, theirs] = [a.properties, b.properties];
  if (isRecord(ours) && isRecord(theirs)) {
    merged.properties = Object.fromEntries(
      Object.entries({ ...ours, ...theirs }).map(([name, property]) => {
        const isShared = Object.hasOwn(ours, name) && Object.hasOwn(theirs, name) && ours[name] !== property;
        return [name, isShared ? { allOf: [ours[name], property] } : property];
      }),
    );
  }
  return merged;
}

function impliedType(form: JsonSchema): string | undefined {
  if (form.properties || form.required || form.additionalProperties) return 'object';
  return form.items || form.prefixItems ? 'array' : undefined;
}

/** Follows a pointer into the same schema. Any other reference allows every value. */
function resolveRef(ref: string, root: JsonSchema): unknown {
  if (ref !== '#' && !ref.startsWith('#/')) return true;
  let target: unknown = root;
  for (const step of ref.split('/').slice(1)) {
    const key = unescapeStep(step);
    if (typeof target !== 'object' || target === null || !Object.hasOwn(target, key)) return true;
    target = (target as JsonSchema)[key];
  }
  return target;
}

function unescapeStep(step: string): string {
  try {
    return decodeURIComponent(step).replaceAll('~1', '/').replaceAll('~0', '~');
  } catch {
    return step;
  }
}
