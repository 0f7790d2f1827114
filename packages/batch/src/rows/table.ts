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
function fold(name: string): string {
  // While the header is looked for, this also gets cells of any length.
  if (name.length > 1000) return name;
  return name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_.\ufeff\u200b-]/g, '');
}

/** `Ticket #` and `Paid?` go by their words too. A unit such as % or £ changes what a column means, and stays. */
export function wordsOf(name: string): string {
  return name.length > 1000 ? name : fold(name).replace(/(?!%)\p{P}/gu, '') || name;
}

/** The places of the columns that could be the named one. A closer spelling beats the others. */
export function placesOf(name: string, columns: readonly string[]): number[] {
  for (const spell of [String, fold, wordsOf]) {
    const spelt = spell(name);
    const places = columns.flatMap((column, place) => (spell(column) === spelt ? place : []));
    if (places.length) return places;
  }
  return [];
}
