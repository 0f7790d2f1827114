import { readFile } from 'node:fs/promises';
import { type CallReview, toolError } from '@toolspan/tools-generics';
import { plainText } from '../files/encoding.ts';
import { explained, notFound, statFile } from '../files/file-errors.ts';
import { type Image, imageOf, MAX_IMAGE_BYTES } from '../files/image.ts';
import { locate, type Place } from '../files/locate.ts';
import { readRange } from '../files/read-range.ts';
import { readTextFile } from '../files/text-file.ts';

const MAX_READ_BYTES = 8 * 1024 * 1024;

interface ReadInput {
  /** Its path */
  filename: string;
  /**
   * Byte offset
   * @integer
   * @minimum 0
   */
  start?: number;
  /**
   * How many bytes
   * @integer
   * @minimum 0
   */
  bytes?: number;
  /**
   * First line, counted from 1
   * @integer
   */
  start_line?: number;
  /**
   * Last line
   * @integer
   */
  end_line?: number;
}

/**
 * Read a text file or an image. Gives the whole file unless you name a range.
 * @doc-code-tool
 * @readOnly
 * @review reviewRead
 * @example {"filename": "README.md"}
 */
export async function fileRead(input: ReadInput): Promise<string | Image[]> {
  const place = await locate(input.filename, 'read');
  const stats = await statFile(place);
  if (!stats) throw await notFound(place);
  // Some models fill in every field, so 0 counts as absent.
  const { start = 0, bytes } = input;
  if (input.start_line || input.end_line) return readLines(place, input.start_line || 1, input.end_line);
  if (start > stats.size) throw toolError(`${place.shown} has only ${stats.size} bytes.`);

  if (stats.size <= MAX_IMAGE_BYTES && /\.(png|jpe?g|gif|webp)$/i.test(place.real)) {
    const image = imageOf(await explained('read', place, () => readFile(place.real)));
    if (image) return [image];
  }
  const wanted = Math.min(bytes || Infinity, stats.size - start);
  const length = Math.min(wanted, MAX_READ_BYTES);
  const text = await explained('read', place, () => readRange(place.real, start, length));
  if (text === undefined) throw notText(place);
  const rest =
    length < wanted ? `\n[The file has ${stats.size} bytes. Go on with start=${start + length}.]` : '';
  return plainText(text) + rest;
}

export async function reviewRead({ filename }: ReadInput): Promise<CallReview> {
  return { subjects: (await locate(filename, 'read')).subjects };
}

async function readLines(place: Place, first: number, last: number | undefined): Promise<string> {
  if (first < 1 || (last && last < first)) {
    throw toolError('start_line must be 1 or more, and end_line no less than it.', 'invalid_input');
  }
  const file = await readTextFile(place);
  if (file === 'too large')
    throw toolError(`${place.shown} is too large to read by lines. Use start and bytes.`);
  if (typeof file === 'string') throw notText(place);
  const lines = plainText(file.text).split(/(?<=\n)/);
  if (first > lines.length) throw toolError(`${place.shown} ends at line ${lines.length}.`);
  return lines.slice(first - 1, last || undefined).join('');
}

function notText({ shown }: Place): Error {
  return toolError(`${shown} holds binary data: it is neither text nor an image small enough to show.`);
}
