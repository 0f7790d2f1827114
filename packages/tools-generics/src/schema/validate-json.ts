import { dereference, type OutputUnit, type Schema as Prepared, validate } from '@cfworker/json-schema';
import { type JsonSchema, mapSubschemas } from './schema.ts';

export interface Validator {
  /** Every failed keyword, parents before their children. Empty when the value passes. */
  failures(value: unknown): OutputUnit[];
  /** The value of the keyword that a failure points at. */
  keywordOf(failure: OutputUnit): unknown;
}

const validators = new WeakMap<JsonSchema, Validator>();

/** Prepares a schema on first use. Nothing is compiled, so this needs no `eval`. */
export function validatorFor(schema: JsonSchema): Validator {
  let validator = validators.get(schema);
  if (!validator) {
    validator = createValidator(modernize(JSON.parse(JSON.stringify(schema))) as Prepared);
    validators.set(schema, validator);
  }
  return validator;
}

function createValidator(root: Prepared): Validator {
  const lookup = dereference(root);
  return {
    failures: (value) => validate(value, root, '2020-12', lookup, false).errors,
    keywordOf: (failure) =>
      splitPointer(failure.keywordLocation).reduce<Prepared | undefined>(
        (node, key) => (key === '$ref' ? lookup[node?.__absolute_ref__ ?? ''] : node?.[key]),
        root,
      ),
  };
}

export function splitPointer(pointer: string): string[] {
  const keys = pointer.split('/').slice(1);
  return keys.map((key) => decodeURIComponent(key).replaceAll('~1', '/').replaceAll('~0', '~'));
}

/** Rewrites the older and looser dialects that real servers send, so that they mean what their authors meant. */
function modernize(original: JsonSchema): JsonSchema {
  const schema = mapSubschemas(original, modernize);
  if (!Array.isArray(schema.required)) delete schema.required;
  if (typeof schema.pattern === 'string' && !isUnicodePattern(schema.pattern)) {
    schema.pattern = schema.pattern.replace(/\\([^\w\s^$\\.*+?()[\]{}|/])|\\[\s\S]/g, (escaped, plain) =>
      plain ? `\\u{${plain.codePointAt(0).toString(16)}}` : escaped,
    );
    // A pattern in another language's syntax is left for the tool itself to enforce.
    if (!isUnicodePattern(schema.pattern as string)) delete schema.pattern;
  }
  for (const [flag, bound] of [
    ['exclusiveMinimum', 'minimum'],
    ['exclusiveMaximum', 'maximum'],
  ] as const) {
    if (typeof schema[flag] === 'boolean') schema[flag] = schema[flag] ? schema[bound] : undefined;
  }
  if (schema.nullable === true && schema.type) {
    schema.type = [schema.type, 'null'].flat();
    if (Array.isArray(schema.enum)) schema.enum = [...schema.enum, null];
  }
  return schema;
}

function isUnicodePattern(pattern: string): boolean {
  try {
    return new RegExp(pattern, 'u').unicode;
  } catch {
    return false;
  }
}
