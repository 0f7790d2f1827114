import { statSync } from 'node:fs';
import { messageOf, nearNames } from '@toolspan/tools-generics/internal';
import { BatchError } from '../batch-error.ts';
import { rowHash } from '../results/stamp.ts';
import { csvTable } from './csv-table.ts';
import { jsonlTable } from './jsonl-table.ts';
import { type Encoding, encodingOf, type Line, linesOf, TOO_LONG } from './lines.ts';
import { placesOf, type Row, type Table, type Wanted } from './table.ts';

export interface Input extends Table {
  file: string;
  encoding: Encoding;
  /** The hash of each row, in order. It is all that is kept of the rows. */
  hashes: Uint32Array;
}

/** Reads a CSV or JSONL file through once. Throws a `BatchError` if it can't be read, or lacks a required column. */
export function openInput(file: string, wanted: Wanted): Input {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats) throw new Error('there is no such file');
    if (!stats.isFile())
      throw new Error('this is not a file. A batch reads its rows more than once, so save them to one');
    const encoding = encodingOf(file);
    const lines = (): Iterable<Line> => linesOf(file, encoding);
    const table = isJsonl(file, lines()) ? jsonlTable(lines, wanted) : csvTable(lines, wanted);

    let hashes = new Uint32Array(1024);
    let count = 0;
    let firstFault: string | undefined;
    for (const row of table.rows()) {
      if (count === hashes.length) {
        const larger = new Uint32Array(count * 2);
        larger.set(hashes);
        hashes = larger;
      }
      hashes[count++] = rowHash(row);
      if (row.fault) firstFault ??= `line ${row.line}: ${row.fault}`;
    }
    if (!table.columns.size && (firstFault || !count)) throw new Error(firstFault ?? 'it has no rows');
    checkColumns(table, wanted);
    hashes = hashes.subarray(0, count);
    return { ...table, file, encoding, hashes, rows: () => unchanged(table.rows(), hashes, file) };
  } catch (error) {
    throw new BatchError(`${file}: ${messageOf(error).replace(/(?<![.?])$/, '.')}`);
  }
}

/** The rows as they were first read. Those that were added since are left for the next time. */
function* unchanged(rows: Iterable<Row>, hashes: Uint32Array, file: string): Generator<Row, void> {
  let count = 0;
  for (const row of rows) {
    if (count === hashes.length || rowHash(row) !== hashes[count]) break;
    count++;
    yield row;
  }
  if (count < hashes.length) throw new Error(`${file} changed while the batch ran.`);
}

function isJsonl(file: string, lines: Iterable<Line>): boolean {
  if (/\.[ct]sv$/i.test(file)) return false;
  for (const { number, text } of lines) {
    if (text === undefined) throw new Error(`line ${number}: ${TOO_LONG}`);
    if (/^\s*\[\s*(\{|$)/.test(text))
      throw new Error(`this is a JSON list. Write one object on each line, as jq -c '.[]' does`);
    if (text.trim()) return /\.(jsonl?|ndjson)$/i.test(file) || text.trimStart().startsWith('{');
  }
  return true;
}

function checkColumns({ columns }: Table, { required }: Wanted): void {
  const names = [...columns];
  const missing = required.filter((name) => !placesOf(name, names).length);
  if (!missing.length) return;
  const [near] = nearNames(missing[0] as string, names);
  const shown = names.slice(0, 30).map((name) => JSON.stringify(name.slice(0, 60)));
  throw new Error(
    `there is no column "${missing.join('" or "')}". The columns are ${shown.join(', ')}.${near ? ` Did you mean "${near}"?` : ''}`,
  );
}
