import { cloneJson, formatPath, isRecord, type Json, type JsonPath, setOwn, valueAt } from '../json/json.ts';
import { pathOf } from './explain-failures.ts';
import type { Validator } from './validate-json.ts';

/** One change that made a failing input pass its schema. */
export interface Repair {
  /** The field, as in `options.limit`; `input` for the whole value. */
  path: string;
  /** `parsed_json`: a string held the JSON of the wanted value. `dropped_null`: `null` stood for an absent field. */
  kind: 'parsed_json' | 'dropped_null';
}

interface Edit {
  path: JsonPath;
  kind: Repair['kind'];
}

/** Strings inside strings are unwrapped this many times. */
const MAX_ROUNDS = 4;
/** With more edits than this, their combinations are not searched. */
const MAX_SEARCHED_EDITS = 8;

/** Finds the one reading of a failing value that passes, if there is one. The value itself is not changed. */
export function repair(value: Json, validator: Validator): { value: Json; repairs: Repair[] } | undefined {
  const passes = (edits: Edit[]): boolean => validator.failures(apply(value, edits)).length === 0;
  const all = candidates(value, validator);
  const edits = all.length > MAX_SEARCHED_EDITS ? (passes(all) ? all : undefined) : fewest(all, passes);
  if (!edits) return undefined;
  const repairs = edits.map(({ path, kind }) => ({ path: formatPath(path, 'input'), kind }));
  return { value: apply(value, edits), repairs };
}

/** Every edit at a place that fails, including places that only an earlier edit uncovers. */
function candidates(value: Json, validator: Validator): Edit[] {
  let edits: Edit[] = [];
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const current = apply(value, edits);
    const places = new Map(validator.failures(current).map((failure) => [failure.instanceLocation, failure]));
    const found = [...places.values()].flatMap((failure): Edit[] => {
      const path = pathOf(failure, current);
      const failing = valueAt(current, path);
      if (failing === null && typeof path.at(-1) === 'string') return [{ path, kind: 'dropped_null' }];
      return parseExactly(failing) === undefined ? [] : [{ path, kind: 'parsed_json' }];
    });
    if (!found.length) break;
    edits = edits.concat(found);
  }
  return edits;
}

/** In a union, a field can fail one branch and suit another. The smallest set of edits wins; a tie is a guess. */
function fewest(edits: Edit[], passes: (edits: Edit[]) => boolean): Edit[] | undefined {
  const subsets = edits.reduce<Edit[][]>((sets, edit) => sets.flatMap((set) => [set, [...set, edit]]), [[]]);
  for (let size = 1; size <= edits.length; size++) {
    const passing = subsets.filter((subset) => subset.length === size && passes(subset));
    const readings = new Set(passing.map((subset) => JSON.stringify(subset)));
    if (readings.size) return readings.size === 1 ? passing[0] : undefined;
  }
  return undefined;
}

function apply(value: Json, edits: Edit[]): Json {
  if (!edits.length) return value;
  const holder = { value: cloneJson(value) };
  for (const { path, kind } of edits) {
    const parent = valueAt(holder, ['value', ...path].slice(0, -1));
    const key = path.at(-1) ?? 'value';
    const current = valueAt(parent, [key]);
    if (kind === 'dropped_null') {
      if (current === null && isRecord(parent)) delete parent[key];
    } else {
      const parsed = parseExactly(current);
      if (parsed !== undefined) setOwn(parent as object, key, parsed);
    }
  }
  return holder.value;
}

/** Reads a string as whole JSON, unless a number in it would lose digits. */
function parseExactly(text: unknown): Json | undefined {
  if (typeof text !== 'string') return undefined;
  try {
    return JSON.parse(text, (_key, value) => {
      if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER) throw new RangeError();
      return value;
    });
  } catch {
    return undefined;
  }
}
