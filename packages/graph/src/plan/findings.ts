import type { Problem } from '@toolspan/tools-generics';
import { type JsonPath, nearNames } from '@toolspan/tools-generics/internal';

/** Collects what is wrong with one graph, each finding with its place. */
export interface Findings {
  placeOf(path: JsonPath): string;
  fault(path: JsonPath, message: string): void;
  warn(path: JsonPath, message: string): void;
}

export interface Document {
  label: string;
  folder: string;
  value: unknown;
  lineOf(path: JsonPath): number | undefined;
}

export function findingsFor(
  { label, value, lineOf }: Document,
  faults: string[],
  problems: Problem[],
): Findings {
  function placeOf(path: JsonPath): string {
    const line = lineOf(path);
    const [first, index, field] = path;
    const parts = first === 'nodes' && typeof index === 'number' ? [nodeAt(index), field] : [path.join('.')];
    return [line ? `${label}:${line}` : label, parts.filter(Boolean).join(', ')].filter(Boolean).join(': ');
  }

  function nodeAt(index: number): string {
    const name = (value as { nodes: ({ name?: unknown } | null)[] }).nodes[index]?.name;
    return typeof name === 'string' ? `node "${name}"` : `node ${index + 1}`;
  }

  return {
    placeOf,
    fault: (path, message) => faults.push(`${placeOf(path)}: ${message}`),
    warn: (path, message) => problems.push({ source: label, message: `${placeOf(path)}: ${message}` }),
  };
}

export function didYouMean(typed: string, names: Iterable<string>): string {
  const near = nearNames(typed, names);
  return near.length ? ` Did you mean ${near.join(' or ')}?` : '';
}
