import type { JsonSchema } from '@toolspan/tools-generics';
import { isRecord } from '@toolspan/tools-generics/internal';

const OF_VALUES = [
  ...['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf'],
  ...['minLength', 'maxLength'],
];
const NUMERIC = new Set([...OF_VALUES, 'minItems', 'maxItems', 'minProperties', 'maxProperties']);
/** On a list, these speak of its items. */
const OF_ITEMS = new Set([...OF_VALUES, 'pattern', 'format', 'integer']);
const OTHERS = new Set(['default', 'uniqueItems', 'deprecated', 'example']);
const SYNONYMS = new Map(
  Object.entries({ min: 'minimum', max: 'maximum', int: 'integer', defaultValue: 'default' }),
);

export function isKeywordTag(name: string): boolean {
  return NUMERIC.has(name) || OF_ITEMS.has(name) || OTHERS.has(name) || SYNONYMS.has(name);
}

/** Writes a constraint tag into a schema. Gives the reason if the tag's text can't be used. */
export function applyKeyword(schema: JsonSchema, tag: string, text: string): string | undefined {
  if (/^(asType|TJS-type)$/.test(tag) && text === 'integer') return applyKeyword(schema, 'integer', '');
  if (!isKeywordTag(tag)) return undefined;
  const keyword = SYNONYMS.get(tag) ?? tag;
  const types = [schema.type].flat();
  if (OF_ITEMS.has(keyword) && types.includes('array') && isRecord(schema.items)) {
    return applyKeyword(schema.items, tag, text);
  }
  const [word = ''] = text.split(/\s/, 1);
  if (NUMERIC.has(keyword)) {
    if (!word || !Number.isFinite(Number(word))) return `@${tag} needs a number, not "${text}"`;
    schema[keyword] = Number(word);
  } else if (keyword === 'pattern') {
    const pattern = text
      .split('\n', 1)
      .join()
      .replace(/^\/(.+)\/$/, '$1');
    if (!isPattern(pattern)) return `@pattern needs a regular expression, not "${text}"`;
    schema.pattern = pattern;
  } else if (keyword === 'format') schema.format = word;
  else if (keyword === 'integer') makeInteger(schema);
  else if (keyword === 'default') schema.default = valueFor(types, text);
  else if (keyword === 'example')
    schema.examples = [...[schema.examples ?? []].flat(), valueFor(types, text)];
  else schema[keyword] = word !== 'false';
  return undefined;
}

function makeInteger(schema: JsonSchema): void {
  if (schema.type === 'number') schema.type = 'integer';
  if (Array.isArray(schema.type))
    schema.type = schema.type.map((type) => (type === 'number' ? 'integer' : type));
  if (Array.isArray(schema.anyOf)) schema.anyOf.forEach(makeInteger);
}

function valueFor(types: unknown[], text: string): unknown {
  const bare = text.replace(/^`(.*)`$/s, '$1');
  const value = parseJson(bare);
  const isWord = value === undefined || (types.join() === 'string' && typeof value !== 'string');
  return isWord ? bare.replace(/^'(.*)'$/s, '$1') : value;
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function isPattern(source: string): boolean {
  try {
    return source !== '' && Boolean(new RegExp(source));
  } catch {
    return false;
  }
}
