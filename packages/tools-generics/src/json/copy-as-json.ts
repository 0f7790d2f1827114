import { formatPath, type Json, type JsonObject, setOwn } from './json.ts';

export interface JsonBounds {
  /** What the value is called in a message: `input` or `result`. */
  name: string;
  maxBytes: number;
  maxDepth: number;
}

const MEBIBYTE = 1024 * 1024;
const NOT_ASCII = /[\u0080-\uffff]/;

/**
 * Copies a value as JSON data, and throws rather than change it silently.
 * It stops as soon as a bound is passed, so a huge or cyclic value is refused quickly.
 */
export function copyAsJson(root: unknown, { name, maxBytes, maxDepth }: JsonBounds): Json {
  const path: (string | number)[] = [];
  const parents: object[] = [];
  let room = maxBytes;

  function spend(bytes: number): void {
    room -= bytes;
    if (room >= 0) return;
    const limit = maxBytes % MEBIBYTE ? `${maxBytes} bytes` : `${maxBytes / MEBIBYTE} MiB`;
    throw new RangeError(`The ${name} is larger than the limit of ${limit}. Pass less data at a time.`);
  }

  function refuse(what: string): never {
    throw new TypeError(`${formatPath(path, `The ${name}`)} is ${what}, which JSON cannot carry.`);
  }

  function child(key: string | number, value: unknown): Json {
    path.push(key);
    spend(typeof key === 'string' ? key.length + 4 : 1);
    const result = copy(value);
    path.pop();
    return result;
  }

  function copy(value: unknown): Json {
    switch (typeof value) {
      case 'string':
        spend(value.length + 2);
        if (NOT_ASCII.test(value)) spend(extraUtf8Bytes(value));
        return value;
      case 'number':
        spend(1);
        return Number.isFinite(value) ? value : refuse(String(value));
      case 'boolean':
        spend(4);
        return value;
      case 'bigint':
        return copy(Number.isSafeInteger(Number(value)) ? Number(value) : String(value));
      case 'undefined':
        return null;
      case 'object':
        return value === null ? null : copyObject(value);
      default:
        return refuse(`a ${typeof value}`);
    }
  }

  function copyObject(value: object): Json {
    if (parents.includes(value)) refuse('a reference to itself');
    if (parents.length >= maxDepth) {
      throw new RangeError(`The ${name} is nested more than ${maxDepth} levels deep. Flatten it.`);
    }
    parents.push(value);
    const result = copyContents(value);
    parents.pop();
    return result;
  }

  function copyContents(value: object): Json {
    if (Array.isArray(value) || value instanceof Set) {
      const items: Json[] = [];
      for (const item of value) items.push(child(items.length, item));
      return items;
    }
    if (Object.getPrototypeOf(value) === Object.prototype && !('toJSON' in value)) {
      return copyEntries(Object.entries(value));
    }
    if (value instanceof Map) return copyEntries(value);
    if (ArrayBuffer.isView(value) || value instanceof ArrayBuffer)
      refuse('binary data (encode it as base64)');
    if (value instanceof Promise) refuse('a promise (await it)');
    if (value instanceof Date && Number.isNaN(value.getTime())) refuse('an invalid date');
    if (value instanceof Error)
      return copyEntries(Object.entries({ name: value.name, message: value.message }));
    if (value instanceof RegExp) return copy(String(value));
    if ('toJSON' in value && typeof value.toJSON === 'function') return copy(value.toJSON());
    if (Symbol.asyncIterator in value || Symbol.iterator in value)
      refuse('an iterator (collect it in a list)');
    return copyEntries(Object.entries(value));
  }

  function copyEntries(entries: Iterable<[unknown, unknown]>): JsonObject {
    const result: JsonObject = {};
    for (const [key, value] of entries) {
      if (typeof key === 'object') refuse('a map with objects as keys');
      if (value !== undefined) setOwn(result, String(key), child(String(key), value));
    }
    return result;
  }

  return copy(root);
}

/** How many more bytes than UTF-16 code units a text takes in UTF-8. */
function extraUtf8Bytes(text: string): number {
  let extra = 0;
  for (let index = 0; index < text.length; index++) {
    const unit = text.charCodeAt(index);
    if (unit >= 0x80) extra += unit < 0x800 || (unit & 0xf800) === 0xd800 ? 1 : 2;
  }
  return extra;
}
