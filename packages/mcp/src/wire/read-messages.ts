import type { Readable } from 'node:stream';
import type { JSONRPCMessage } from '@modelcontextprotocol/client';
import { isRecord } from '@toolspan/tools-generics/internal';

export interface MessageListener {
  maxBytes: number;
  onMessage(message: JSONRPCMessage): void;
  /** A line that is not a message, such as a banner. */
  onNoise(line: string): void;
  /** A message past the limit was dropped. Its `id` is given if it stood at either end. */
  onOversize(id: string | number | undefined): void;
}

const NEWLINE = 0x0a;
const EDGE_BYTES = 256;
const ID_AT_START = /^\s*\{\s*(?:"(?:jsonrpc|method)"\s*:\s*"[^"]*"\s*,\s*)*"id"\s*:\s*(\d+|"[\w:-]*")/;
const ID_AT_END = /"id"\s*:\s*(\d+|"[\w:-]*")\s*(?:,\s*"jsonrpc"\s*:\s*"2\.0"\s*)?\}\s*$/;

/** Reads one message a line. Unlike the SDK's reader, it takes linear time and outlives a message that is too large. */
export function readMessages(stream: Readable, listener: MessageListener): void {
  let pieces: Buffer[] = [];
  let size = 0;
  let droppedStart: string | undefined;

  function add(piece: Buffer): void {
    pieces.push(piece);
    size += piece.length;
    if (size <= listener.maxBytes) return;
    droppedStart ??= Buffer.concat(pieces, EDGE_BYTES).toString();
    pieces = [Buffer.concat(pieces.slice(-2)).subarray(-EDGE_BYTES)];
  }

  function endLine(): void {
    const line = (pieces.length === 1 ? (pieces[0] as Buffer) : Buffer.concat(pieces)).toString();
    const start = droppedStart;
    pieces = [];
    size = 0;
    droppedStart = undefined;
    if (start === undefined) {
      deliver(line, listener);
    } else {
      const id = (ID_AT_START.exec(start) ?? ID_AT_END.exec(line))?.[1];
      listener.onOversize(id?.startsWith('"') ? id.slice(1, -1) : id === undefined ? id : Number(id));
    }
  }

  stream.on('data', (chunk: Buffer) => {
    let from = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, from)) {
      add(chunk.subarray(from, end));
      endLine();
      from = end + 1;
    }
    if (from < chunk.length) add(chunk.subarray(from));
  });
  stream.on('end', endLine);
}

function deliver(line: string, listener: MessageListener): void {
  const whole = parse(line);
  // Text printed without a line end shares its line with the next message.
  const start = whole ? 0 : line.search(/\{\s*"(?:jsonrpc|result|method|id|error)"/);
  const message = whole ?? (start > 0 ? parse(line.slice(start)) : undefined);
  const noise = (message ? line.slice(0, start) : line).trim();
  if (noise) listener.onNoise(noise);
  if (message) listener.onMessage(message);
}

function parse(text: string): JSONRPCMessage | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isRecord(value) && value.jsonrpc === '2.0' ? (value as JSONRPCMessage) : undefined;
  } catch {
    return undefined;
  }
}
