import { isTooDeep } from '@toolspan/loop/internal';
import type { Json, JsonObject } from '@toolspan/tools-generics';
import { isRecord, messageOf } from '@toolspan/tools-generics/internal';
import { type Line, TOO_LONG } from './lines.ts';
import { namesOf, placesOf, type Row, type Table, type Wanted } from './table.ts';

/** Rows whose keys are all different must not fill the memory. */
const MAX_COLUMNS = 1000;

export function jsonlTable(lines: () => Iterable<Line>, wanted: Wanted): Table {
  const names = namesOf(wanted);
  const columns = new Set<string>();

  function toRow(line: number, text: string): Row {
    let parsed: unknown;
    try {
      parsed = JSON.parse(text);
    } catch (error) {
      return {
        line,
        whole: {},
        fault: `it is not JSON (${messageOf(error)}). Each line must hold one whole object`,
      };
    }
    if (!isRecord(parsed)) return { line, whole: {}, fault: 'it is not a JSON object' };
    if (isTooDeep(parsed)) return { line, whole: {}, fault: 'it is nested too deeply' };

    const whole = parsed as JsonObject;
    const keys = Object.keys(whole);
    for (const key of keys) if (columns.size < MAX_COLUMNS) columns.add(key);
    const entries = wanted.optional === 'all' ? Object.entries(whole) : [];
    for (const name of names) {
      const [key, other] = Object.hasOwn(whole, name)
        ? [name]
        : placesOf(name, keys).map((place) => keys[place]);
      if (other !== undefined)
        return { line, whole, fault: `both "${key}" and "${other}" could be "${name}"` };
      if (key !== undefined) entries.push([name, whole[key] as Json]);
      else if (wanted.required.includes(name)) return { line, whole, fault: `it has no "${name}"` };
    }
    const numerals = /\d{16}|\d[eE]\+?\d{3}/.test(text) ? new Set(text.match(/\d{16,}/g)) : undefined;
    const [inexact] = (numerals && entries.find(([, value]) => losesDigits(value, numerals))) ?? [];
    if (inexact)
      return {
        line,
        whole,
        fault: `a number in "${inexact}" is too long to be kept exactly. Put it in quotes`,
      };
    return { line, whole, values: Object.fromEntries(entries) };
  }

  return {
    format: 'jsonl',
    delimiter: ',',
    columns,
    *rows() {
      for (const { number, text } of lines()) {
        const trimmed = text?.trim();
        if (trimmed === undefined) yield { line: number, whole: {}, fault: TOO_LONG };
        else if (trimmed && !/^(#|\/\/)/.test(trimmed)) yield toRow(number, trimmed.replace(/,$/, ''));
      }
    },
  };
}

/** `numerals` are the long runs of digits in its line. */
function losesDigits(value: Json, numerals: ReadonlySet<string>): boolean {
  if (typeof value === 'object' && value)
    return Object.values(value).some((item) => losesDigits(item, numerals));
  if (typeof value !== 'number' || Math.abs(value) <= Number.MAX_SAFE_INTEGER) return false;
  return !Number.isFinite(value) || (numerals.size > 0 && !numerals.has(String(Math.abs(value))));
}
