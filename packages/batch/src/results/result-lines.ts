import type { RowResult } from '../jobs/job.ts';
import { chunksOf } from '../rows/lines.ts';
import type { Stamp } from './stamp.ts';

export type StoredResult = RowResult & { row: number; batch?: Stamp };

export interface ResultLine {
  number: number;
  /** Where it starts in the file. */
  offset: number;
  text: string;
  /** Whether a newline ends it. Only the last line can lack one. */
  isEnded: boolean;
}

export function* resultLines(file: string): Generator<ResultLine, void> {
  let pieces: Buffer[] = [];
  let [number, offset] = [0, 0];
  for (const chunk of chunksOf(file)) {
    let start = 0;
    for (let end = chunk.indexOf(10); end >= 0; end = chunk.indexOf(10, start)) {
      const bytes = pieces.length
        ? Buffer.concat([...pieces, chunk.subarray(start, end)])
        : chunk.subarray(start, end);
      yield { number: ++number, offset, text: bytes.toString(), isEnded: true };
      offset += bytes.length + 1;
      [pieces, start] = [[], end + 1];
    }
    if (start < chunk.length) pieces.push(Buffer.from(chunk.subarray(start)));
  }
  if (pieces.length)
    yield { number: ++number, offset, text: Buffer.concat(pieces).toString(), isEnded: false };
}

export function parseResult(text: string): StoredResult | undefined {
  try {
    return JSON.parse(text.trim()) ?? undefined;
  } catch {
    return undefined;
  }
}

export function tokensOf(result: RowResult): number {
  return 'usage' in result ? result.usage.inputTokens + result.usage.outputTokens : 0;
}
