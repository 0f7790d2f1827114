import type { JsonObject } from '@toolspan/tools-generics';
import type { InputFormat, Job } from '../jobs/job.ts';

/** The names that a job takes from each row. */
export type Wanted = Pick<Job, 'required' | 'optional'>;

/** A row under the wanted names, or the reason why it can't be used. `whole` is the row as the file has it. */
export type Row = { line: number; whole: JsonObject } & (
  | { values: JsonObject; fault?: undefined }
  | { values?: undefined; fault: string }
);

export interface Table extends InputFormat {
  /** The columns' own names. For JSONL, those seen so far. */
  columns: Set<string>;
  /** Reads the file anew. */
  rows(): Iterable<Row>;
}

export function namesOf({ required, optional }: Wanted): string[] {
  return [...required, ...(optional === 'all' ? [] : optional)];
}

/** `First Name`, `first_name` and `firstName` are one name. */
export function fold(name: string): string {
  // While the header is looked for, this also gets cells of any length.
  if (name.length > 1000) return name;
  return name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_.\ufeff\u200b-]/g, '');
}

/** The places of the columns that could be the named one. Its very spelling beats the others. */
export function placesOf(name: string, columns: readonly string[]): number[] {
  const matching = (fits: (column: string) => boolean): number[] =>
    columns.flatMap((column, place) => (fits(column) ? place : []));
  const exact = matching((column) => column === name);
  return exact.length ? exact : matching((column) => fold(column) === fold(name));
}
