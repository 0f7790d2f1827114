import { closeSync, openSync, readSync } from 'node:fs';

export interface FileLine {
  /** Counted from 1. */
  number: number;
  /** Where it starts in the file, and its length without the newline, in bytes. */
  offset: number;
  size: number;
  /** Absent if the line is too long to be one that toolspan wrote. */
  text: string | undefined;
  /** Whether a newline ends it. Only the last line can lack one. */
  isEnded: boolean;
}

const CHUNK_BYTES = 64 * 1024;
const MAX_LINE_BYTES = 256 * 1024 * 1024;
const NEWLINE = 0x0a;

/** The lines of a UTF-8 file, one in memory at a time. `readline` is asynchronous, and holds a line however long it is. */
export function* fileLines(file: string): Generator<FileLine, void> {
  const descriptor = openSync(file, 'r');
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  let [number, offset, read] = [0, 0, 0];

  function lineUpTo(end: number, isEnded: boolean): FileLine {
    const size = end - offset;
    const isInChunk = offset >= read;
    const text = isInChunk
      ? buffer.toString('utf8', offset - read, end - read)
      : size > MAX_LINE_BYTES
        ? undefined
        : textAt(descriptor, offset, size);
    const line = { number: ++number, offset, size, text, isEnded };
    offset = end + 1;
    return line;
  }

  try {
    for (;;) {
      const chunk = buffer.subarray(0, readSync(descriptor, buffer));
      if (!chunk.length) break;
      for (let at = chunk.indexOf(NEWLINE); at >= 0; at = chunk.indexOf(NEWLINE, at + 1))
        yield lineUpTo(read + at, true);
      read += chunk.length;
    }
    if (offset < read) yield lineUpTo(read, false);
  } finally {
    closeSync(descriptor);
  }
}

export function textAt(descriptor: number, offset: number, size: number): string {
  const bytes = Buffer.allocUnsafe(size);
  return bytes.toString('utf8', 0, readSync(descriptor, bytes, 0, size, offset));
}
