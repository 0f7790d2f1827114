import { isUtf8 } from 'node:buffer';
import { open } from 'node:fs/promises';
import { decode, detectEncoding, type Encoding, SNIFFED_BYTES } from './encoding.ts';

/**
 * The text in a range of a file's bytes, or nothing if the file is binary. A character belongs to the range
 * that it starts in, so ranges that follow one another add up to the file.
 */
export async function readRange(path: string, start: number, length: number): Promise<string | undefined> {
  const file = await open(path);
  const read = async (position: number, size: number): Promise<Buffer> => {
    const { buffer, bytesRead } = await file.read(Buffer.alloc(size), 0, size, position);
    return buffer.subarray(0, bytesRead);
  };
  try {
    const head = await read(0, SNIFFED_BYTES);
    const ofHead = detectEncoding(head);
    if (!ofHead) return undefined;

    // The margins hold the rest of a character that the range cuts.
    const from = Math.max(0, start - 2 - (start % 2));
    const bytes = await read(from, start - from + length + 4);
    const cut = (as: Encoding): Buffer =>
      bytes.subarray(boundary(bytes, start - from, as), boundary(bytes, start - from + length, as));
    if (ofHead.startsWith('utf-16')) return decode(cut(ofHead), ofHead);
    const startsAsUtf8 = isUtf8(head.subarray(0, boundary(head, SNIFFED_BYTES - 4, 'utf-8')));
    const encoding = startsAsUtf8 && isUtf8(cut('utf-8')) ? 'utf-8' : 'windows-1252';
    return decode(cut(encoding), encoding);
  } finally {
    await file.close();
  }
}

/** The first offset from this one on that is inside neither a character nor a CRLF. */
function boundary(bytes: Buffer, offset: number, encoding: Encoding): number {
  const width = encoding.startsWith('utf-16') ? 2 : 1;
  const unitAt = (at: number): number => {
    if (at < 0 || at + width > bytes.length) return 0;
    return encoding === 'utf-16be' ? bytes.readUInt16BE(at) : bytes.readUIntLE(at, width);
  };
  const continues = (unit: number): boolean =>
    width === 2 ? unit >> 10 === 0b110111 : encoding === 'utf-8' && unit >> 6 === 0b10;
  let at = offset + (offset % width);
  while (at < offset + 3 && continues(unitAt(at))) at += width;
  return unitAt(at - width) === 0x0d && unitAt(at) === 0x0a ? at + width : at;
}
