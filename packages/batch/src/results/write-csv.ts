import { appendFileSync, closeSync, openSync, renameSync, rmSync } from 'node:fs';
import { isRecord } from '@toolspan/tools-generics/internal';
import { fileLines, textAt } from 'toolspan-system/file-lines';
import type { Input } from '../rows/open-input.ts';
import { parseLine, type StoredResult } from './result-lines.ts';

const MAX_FIELDS = 100;

/** The file that the results go to as they come. A CSV file is made from it at the end. */
export function journalOf(out: string): string {
  return /\.csv$/i.test(out) ? `${out}.jsonl` : out;
}

/** Writes each row that has a result, in the input's order: its number, its own cells, its output and its error. */
export function writeCsv(out: string, input: Input): void {
  const { places, fields } = indexResults(journalOf(out), input.hashes.length);
  const columns = [...input.columns];
  const [journal, draft] = [openSync(journalOf(out), 'r'), openSync(`${out}.draft`, 'w')];
  const write = (cells: unknown[]): void =>
    appendFileSync(draft, `${cells.map(toCell).join(input.delimiter)}\r\n`);
  try {
    // A spreadsheet that saved the input in its own way needs this mark to read UTF-8.
    if (input.encoding !== 'utf-8') appendFileSync(draft, '\ufeff');
    write(['row', ...columns, ...(fields?.map((field) => `output.${field}`) ?? ['output']), 'error']);
    let row = 0;
    for (const { whole } of input.rows()) {
      const [offset = 0, size = 0] = places.subarray(2 * row, 2 * ++row);
      if (!size) continue;
      const result = parseLine(textAt(journal, offset, size)) as StoredResult;
      const output = outputOf(result);
      const outputs = fields?.map((field) => fieldOf(output, field)) ?? [output];
      write([row, ...columns.map((column) => fieldOf(whole, column)), ...outputs, result.error?.message]);
    }
  } catch (error) {
    rmSync(`${out}.draft`);
    throw error;
  } finally {
    closeSync(journal);
    closeSync(draft);
  }
  renameSync(`${out}.draft`, out);
}

/** Finds each row's line, as an offset and a size. If every output is an object, their fields become columns. */
function indexResults(journal: string, rows: number): { places: Float64Array; fields: string[] | undefined } {
  const places = new Float64Array(2 * rows);
  let fields: Set<string> | undefined = new Set();
  for (const { text, offset, size } of fileLines(journal)) {
    const result = parseLine(text) as StoredResult;
    places.set([offset, size], 2 * (result.row - 1));
    const output = outputOf(result);
    if (isRecord(output)) for (const field of Object.keys(output)) fields?.add(field);
    if ((!result.error && !isRecord(output)) || (fields?.size ?? 0) > MAX_FIELDS) fields = undefined;
  }
  return { places, fields: fields?.size ? [...fields] : undefined };
}

function outputOf(result: StoredResult): unknown {
  return result.output === undefined && 'text' in result ? result.text : result.output;
}

function fieldOf(value: unknown, field: string): unknown {
  return isRecord(value) && Object.hasOwn(value, field) ? value[field] : undefined;
}

/** A text that a spreadsheet would take for a formula gets an apostrophe before it. Plain numbers stay numbers. */
function toCell(value: unknown): string {
  const text =
    typeof value === 'string' ? value : value === undefined || value === null ? '' : JSON.stringify(value);
  const isFormula = /^(\s*[=+\-@＝＋－＠]|[\t\r\n])/.test(text) && !/^-\d+([.,]\d+)?$/.test(text);
  const safe = isFormula ? `'${text}` : text;
  return /[",;|\t\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}
