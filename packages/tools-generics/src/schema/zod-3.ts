import type { StandardSchemaV1 } from '@standard-schema/spec';
import type { JsonSchema } from './schema.ts';

// zod 3 validates as a Standard Schema but can't write JSON Schema, and the library that does it for
// zod 3 would make zod a dependency of this package. What is lost here, zod itself still enforces.

interface Zod3 {
  // biome-ignore lint/suspicious/noExplicitAny: each of zod's types has fields of its own.
  _def: { typeName: string; [field: string]: any };
  isOptional(): boolean;
  safeParseAsync(value: unknown): Promise<{ data?: unknown; error?: StandardSchemaV1.FailureResult }>;
}

interface Check {
  kind: string;
  value?: number;
  inclusive?: boolean;
  regex?: RegExp;
}

const FORMATS: Record<string, string> = {
  email: 'email',
  url: 'uri',
  uuid: 'uuid',
  datetime: 'date-time',
  date: 'date',
};

export function isZod3(schema: unknown): schema is Zod3 {
  return typeof Object(schema)._def?.typeName === 'string';
}

/** Before 3.24, zod was no Standard Schema. */
export function zod3Standard(schema: Zod3): StandardSchemaV1.Props {
  return {
    version: 1,
    vendor: 'zod',
    async validate(value) {
      const { data, error } = await schema.safeParseAsync(value);
      return error ?? { value: data };
    },
  };
}

/** A type that contains itself is left open from its second visit. */
export function zod3ToJsonSchema(schema: Zod3, parents: readonly Zod3[] = []): JsonSchema {
  if (parents.includes(schema)) return {};
  const { description } = schema._def;
  const written = write(schema._def, (child) => zod3ToJsonSchema(child, [...parents, schema]));
  return description ? { ...written, description } : written;
}

function write(def: Zod3['_def'], convert: (child: Zod3) => JsonSchema): JsonSchema {
  switch (def.typeName) {
    case 'ZodString':
      return Object.assign({ type: 'string' }, ...def.checks.map(textKeyword));
    case 'ZodNumber':
      return Object.assign({ type: 'number' }, ...def.checks.map(numberKeyword));
    case 'ZodBoolean':
      return { type: 'boolean' };
    case 'ZodNull':
      return { type: 'null' };
    case 'ZodDate':
      return { type: 'string', format: 'date-time' };
    case 'ZodLiteral':
      return { const: def.value };
    case 'ZodEnum':
      return { type: 'string', enum: def.values };
    case 'ZodNativeEnum':
      // A numeric enum also maps each number back to its name.
      return {
        enum: Object.values<string>(def.values).filter((value) => typeof def.values[value] !== 'number'),
      };
    case 'ZodArray':
      return {
        type: 'array',
        items: convert(def.type),
        ...(def.minLength && { minItems: def.minLength.value }),
        ...(def.maxLength && { maxItems: def.maxLength.value }),
      };
    case 'ZodTuple':
      return { type: 'array', prefixItems: def.items.map(convert), minItems: def.items.length };
    case 'ZodRecord':
      return { type: 'object', additionalProperties: convert(def.valueType) };
    case 'ZodObject': {
      const fields = Object.entries<Zod3>(def.shape());
      return {
        type: 'object',
        properties: Object.fromEntries(fields.map(([name, field]) => [name, convert(field)])),
        required: fields.filter(([, field]) => !field.isOptional()).map(([name]) => name),
        ...(def.unknownKeys === 'strict' && { additionalProperties: false }),
      };
    }
    case 'ZodUnion':
    case 'ZodDiscriminatedUnion':
      return { anyOf: def.options.map(convert) };
    case 'ZodIntersection':
      return { allOf: [convert(def.left), convert(def.right)] };
    case 'ZodNullable':
      return { anyOf: [convert(def.innerType), { type: 'null' }] };
    case 'ZodDefault':
      return { ...convert(def.innerType), default: def.defaultValue() };
    case 'ZodLazy':
      return convert(def.getter());
    default: {
      const inner = def.innerType ?? def.schema ?? def.in ?? def.type;
      return inner ? convert(inner) : {};
    }
  }
}

function textKeyword({ kind, value, regex }: Check): JsonSchema {
  if (kind === 'min' || kind === 'max') return { [`${kind}Length`]: value };
  if (regex) return { pattern: regex.source };
  return FORMATS[kind] ? { format: FORMATS[kind] } : {};
}

function numberKeyword({ kind, value, inclusive }: Check): JsonSchema {
  if (kind === 'min') return { [inclusive ? 'minimum' : 'exclusiveMinimum']: value };
  if (kind === 'max') return { [inclusive ? 'maximum' : 'exclusiveMaximum']: value };
  return kind === 'int' ? { type: 'integer' } : {};
}
