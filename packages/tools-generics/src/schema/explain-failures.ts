import type { OutputUnit } from '@cfworker/json-schema';
import { type JsonPath, valueAt } from '../json/json.ts';
import type { Issue } from './schema.ts';
import { splitPointer, type Validator } from './validate-json.ts';

/** Keywords that fail only because something inside them did. */
const WRAPPERS = new Set([
  ...['$ref', 'allOf', 'if', 'properties', 'patternProperties', 'additionalProperties'],
  ...['unevaluatedProperties', 'items', 'prefixItems', 'additionalItems', 'unevaluatedItems'],
]);

const BOUNDS: Record<string, string> = {
  minimum: 'at least %',
  maximum: 'at most %',
  exclusiveMinimum: 'more than %',
  exclusiveMaximum: 'less than %',
  multipleOf: 'a multiple of %',
  minLength: 'at least % characters',
  maxLength: 'at most % characters',
  minItems: 'at least % items',
  maxItems: 'at most % items',
  pattern: 'text that matches %',
  format: 'text in the format %',
};

/** Turns a validator's raw failures into one plain statement for each field. */
export function explainFailures(failures: OutputUnit[], value: unknown, validator: Validator): Issue[] {
  const issues: Issue[] = [];
  const expected = new Map<string, string[]>();
  for (const failure of relevant(failures)) {
    const wanted = expectation(failure, validator);
    const path = pathOf(failure, value);
    const { instanceLocation: at, keyword, error } = failure;
    if (wanted) expected.set(at, [...(expected.get(at) ?? []), ...wanted]);
    else if (keyword === 'false') issues.push({ path, message: 'not allowed here; leave it out' });
    else if (keyword !== 'required') issues.push({ path, message: error.replace(/\.$/, '') });
    else issues.push({ path: [...path, /"(.*)"/s.exec(error)?.[1] ?? ''], message: 'required, but missing' });
  }
  for (const [instanceLocation, wanted] of expected) {
    const path = pathOf({ instanceLocation }, value);
    const message = `expected ${[...new Set(wanted)].join(' or ')}, got ${preview(valueAt(value, path))}`;
    issues.push({ path, message });
  }
  return issues;
}

/** The path of the value that a failure is about, with list positions as numbers. */
export function pathOf(failure: Pick<OutputUnit, 'instanceLocation'>, root: unknown): JsonPath {
  let parent = root;
  return splitPointer(failure.instanceLocation).map((key) => {
    const step = Array.isArray(parent) ? Number(key) : key;
    parent = valueAt(parent, [step]);
    return step;
  });
}

function expectation(failure: OutputUnit, validator: Validator): string[] | undefined {
  const { keyword } = failure;
  const bound = BOUNDS[keyword];
  if (!bound && keyword !== 'type' && keyword !== 'enum' && keyword !== 'const') return undefined;
  const setting = validator.keywordOf(failure);
  if (bound) return [bound.replace('%', () => String(setting))];
  if (keyword === 'type') return [setting].flat().map(String);
  return (keyword === 'enum' ? (setting as unknown[]) : [setting]).map((option) => JSON.stringify(option));
}

/** Drops wrappers, and keeps of each failed union only the branch that the value was aiming at. */
function relevant(failures: OutputUnit[]): OutputUnit[] {
  const kept: OutputUnit[] = [];
  for (let index = 0; index < failures.length; index++) {
    const failure = failures[index] as OutputUnit;
    if (failure.keyword === 'anyOf' || failure.keyword === 'oneOf') {
      const branches = branchesOf(failure, failures, index + 1);
      index += branches.flat().length;
      const ambiguous = /\((?!0 )\d+ matches\)/.test(failure.error);
      kept.push(...(ambiguous || !branches.length ? [failure] : closest(failure, branches.map(relevant))));
    } else if (!WRAPPERS.has(failure.keyword)) {
      kept.push(failure);
    }
  }
  return kept;
}

function branchesOf(union: OutputUnit, failures: OutputUnit[], start: number): OutputUnit[][] {
  const prefix = `${union.keywordLocation}/`;
  const branches = new Map<string, OutputUnit[]>();
  let branch: OutputUnit[] | undefined;
  for (let index = start; index < failures.length; index++) {
    const failure = failures[index] as OutputUnit;
    // A `false` schema has no keyword location of its own: it belongs to the wrapper just before it.
    if (failure.keyword !== 'false' || !branch) {
      if (!failure.keywordLocation.startsWith(prefix)) break;
      const key = failure.keywordLocation.slice(prefix.length).split('/')[0] as string;
      branch = branches.get(key) ?? [];
      branches.set(key, branch);
    }
    branch.push(failure);
  }
  return [...branches.values()];
}

function closest(union: OutputUnit, branches: OutputUnit[][]): OutputUnit[] {
  const depth = ({ instanceLocation }: OutputUnit): number => instanceLocation.split('/').length;
  const rulesOut = (failure: OutputUnit): boolean =>
    failure.keyword === 'const'
      ? depth(failure) <= depth(union) + 1
      : (failure.keyword === 'type' || failure.keyword === 'enum') && depth(failure) === depth(union);
  const open = branches.filter((branch) => !branch.some(rulesOut));
  return open.sort((a, b) => a.length - b.length)[0] ?? branches.flat().filter(rulesOut);
}

function preview(value: unknown): string {
  if (Array.isArray(value)) return `a list of ${value.length}`;
  if (typeof value === 'object' && value !== null) return 'an object';
  if (typeof value === 'string' && value.length > 60) return `${JSON.stringify(value.slice(0, 60))}…`;
  return JSON.stringify(value);
}
