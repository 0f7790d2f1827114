import { closeSync, openSync, readSync } from 'node:fs';
import { TextDecoder } from 'node:util';

export const MAX_ROW_CHARS: number = 16 * 1024 * 1024;
const CHUNK_BYTES = 32 * 1024;

export interface Line {
  /** Counted from 1. */
  number: number;
  /** Absent if the line is longer than a row may be. */
  text: string | undefined;
}

/** A file's bytes, piece by piece. Each piece is overwritten by the next. */
export function* chunksOf(file: string): Generator<Buffer, void> {
  const descriptor = openSync(file, 'r');
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  try {
    for (let size = readSync(descriptor, buffer); size; size = readSync(descriptor, buffer))
      yield buffer.subarray(0, size);
  } finally {
    closeSync(descriptor);
  }
}

export type Encoding = 'utf-8' | 'utf-8-bom' | 'utf-16le' | 'utf-16be' | 'windows-1252';

/** Makes the same choice as `decodeText`, without holding the file. Throws if it is a spreadsheet's own format. */
export function encodingOf(file: string): Encoding {
  const [head = Buffer.alloc(0)] = chunksOf(file);
  const start = head.toString('hex', 0, 4);
  if (start === '504b0304' || start === 'd0cf11e0')
    throw new Error('this is a workbook or an archive. Save the sheet as CSV');
  if (start.startsWith('fffe') || (head[0] && head[1] === 0)) return 'utf-16le';
  if (start.startsWith('feff') || (head[0] === 0 && head[1])) return 'utf-16be';
  if (start.startsWith('efbbbf')) return 'utf-8-bom';
  const decoder = new TextDecoder('utf-8', { fatal: true });
  try {
    for (const chunk of chunksOf(file)) decoder.decode(chunk, { stream: true });
    return 'utf-8';
  } catch {
    return 'windows-1252';
  }
}

/** A file's lines, whichever way they end. */
export function* linesOf(file: string, encoding: Encoding): Generator<Line, void> {
  const decoder = new TextDecoder(encoding === 'utf-8-bom' ? 'utf-8' : encoding);
  let number = 0;
  let rest: string | undefined = '';
  let endedInReturn = false;
  for (const chunk of chunksOf(file)) {
    const text = decoder.decode(chunk, { stream: true });
    const pieces = (endedInReturn && text.startsWith('\n') ? text.slice(1) : text).split(/\r\n?|\n/);
    endedInReturn = text.endsWith('\r');
    for (const [index, piece] of pieces.entries()) {
      if (index > 0) {
        yield { number: ++number, text: rest };
        rest = '';
      }
      rest = rest === undefined || rest.length + piece.length > MAX_ROW_CHARS ? undefined : rest + piece;
    }
  }
  if (rest !== '') yield { number: ++number, text: rest };
}
