import { closeSync, openSync, readSync } from 'node:fs';
import { isRecord } from '@toolspan/tools-generics/internal';
import type { Entry } from '../history/conversation.ts';

export const FORMAT = 'toolspan-conversation';
export const VERSION = 1;

/** The first line of a conversation's file. Each line after it is an entry. */
export interface Header {
  format: typeof FORMAT;
  version: number;
  id: string;
  /** The working folder in which the conversation began. */
  cwd: string;
  time: string;
}

/** An entry, with when it was written, as an ISO 8601 text. */
export type StoredEntry = Entry & { time: string };

const CHUNK_BYTES = 256 * 1024;
const NEWLINE = 0x0a;

/** Reads a file line by line in bounded memory. A last line without its newline is given too. */
function* readLines(file: string): Generator<string> {
  const descriptor = openSync(file, 'r');
  try {
    let pieces: Buffer[] = [];
    for (;;) {
      const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
      let chunk = buffer.subarray(0, readSync(descriptor, buffer));
      if (!chunk.length) break;
      for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE)) {
        yield Buffer.concat([...pieces, chunk.subarray(0, end)]).toString();
        pieces = [];
        chunk = chunk.subarray(end + 1);
      }
      pieces.push(chunk);
    }
    yield Buffer.concat(pieces).toString();
  } finally {
    closeSync(descriptor);
  }
}

function parseLine(line: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(line.replace(/^\ufeff/, ''));
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Throws unless the file is a conversation that this version can read. */
export function readHeader(file: string): Header {
  const [line = ''] = readLines(file);
  const header = parseLine(line);
  // Entries are appended as UTF-8, so the file can't stay as it is.
  if (!header && line.includes('\0') && line.replaceAll('\0', '').includes(FORMAT))
    throw new Error(`${file} was saved as UTF-16. Save it as UTF-8, and open it again.`);
  if (header?.format !== FORMAT || typeof header.version !== 'number') {
    throw new Error(`${file} is not a toolspan conversation: its first line is not a conversation's header.`);
  }
  if (header.version > VERSION) {
    throw new Error(
      `${file} is in format ${header.version}, and this toolspan reads up to ${VERSION}. Upgrade toolspan.`,
    );
  }
  return header as unknown as Header;
}

/**
 * The entries of a file, in order. A line that isn't one is passed over and told to `onDamage`:
 * a write that a crash cut short leaves such a line, and no entry after it depends on it.
 */
export function* readEntries(file: string, onDamage?: (line: number) => void): Generator<StoredEntry> {
  let number = 0;
  for (const line of readLines(file)) {
    if (++number === 1 || !line.trim()) continue;
    const entry = parseLine(line);
    if (entry && isEntry(entry)) yield entry as unknown as StoredEntry;
    else onDamage?.(number);
  }
}

function isEntry(entry: Record<string, unknown>): boolean {
  if (entry.type === 'message') return isMessage(entry.message);
  if (entry.type === 'system') return typeof entry.text === 'string';
  if (entry.type !== 'edit') return typeof entry.type === 'string';
  const isSlice = (item: unknown): boolean =>
    Array.isArray(item) && item.length === 2 && item.every(Number.isInteger);
  return Array.isArray(entry.history) && entry.history.every((item) => isSlice(item) || isMessage(item));
}

function isMessage(message: unknown): boolean {
  if (!isRecord(message) || !Array.isArray(message.content)) return false;
  const known = message.role === 'user' || message.role === 'assistant' || typeof message.callId === 'string';
  return known && message.content.every(isPart);
}

function isPart(part: unknown): boolean {
  if (!isRecord(part)) return false;
  if (part.type === 'call')
    return typeof part.id === 'string' && typeof part.name === 'string' && 'input' in part;
  return typeof (part.type === 'image' ? part.data : part.text) === 'string';
}
