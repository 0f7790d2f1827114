import { statSync } from 'node:fs';
import { toolError } from '@toolspan/tools-generics';
import { displayPath } from 'toolspan-system/paths';
import { openText } from '../files/text-reader.ts';
import { withinTime } from '../time-limit.ts';
import { compilePattern } from './compile-pattern.ts';
import { MAX_SEARCHED_BYTES, type Match, type Search } from './match.ts';
import { walkFiles } from './walk-files.ts';

/** Setting a time limit starts a thread, so small files share one. */
const BATCH_CHARACTERS = 256 * 1024;

/** Whole lines of a file. */
interface Block {
  path: string;
  firstLine: number;
  lines: string[];
  characters: number;
}

/** Searches a folder without ripgrep. */
export function scanFolder({ pattern, folder, signal }: Search): AsyncGenerator<Match> {
  async function* blocks(): AsyncGenerator<Block> {
    for await (const file of walkFiles(folder, signal)) {
      try {
        const { size } = statSync(file);
        if (size && size <= MAX_SEARCHED_BYTES)
          yield* blocksOf(file, size, displayPath(folder, file), signal);
      } catch {
        // One file that cannot be read is no reason to give up on the rest.
        signal?.throwIfAborted();
      }
    }
  }
  return matchesIn(blocks(), pattern);
}

/** Searches one file of any size. `shown` is its name in the matches. */
export function scanFile(
  { real, shown, size }: { real: string; shown: string; size: number },
  { pattern, signal }: Omit<Search, 'folder'>,
): AsyncGenerator<Match> {
  return matchesIn(blocksOf(real, size, shown, signal), pattern);
}

async function* matchesIn(blocks: AsyncIterable<Block>, pattern: string): AsyncGenerator<Match> {
  const expression = compilePattern(pattern);
  let batch: Block[] = [];
  let characters = 0;
  for await (const block of blocks) {
    batch.push(block);
    characters += block.characters;
    if (characters < BATCH_CHARACTERS) continue;
    yield* search(batch, expression);
    [batch, characters] = [[], 0];
  }
  yield* search(batch, expression);
}

function search(batch: Block[], expression: RegExp): Match[] {
  let reached = '';
  const matches = withinTime(() => {
    const found: Match[] = [];
    for (const { path, firstLine, lines } of batch) {
      reached = path;
      lines.forEach((text, at) => {
        const column = text.search(expression);
        if (column >= 0) found.push({ path, line: firstLine + at, column, text });
      });
    }
    return found;
  });
  if (matches) return matches;
  throw toolError(
    `The pattern takes too long on ${reached}. Simplify it: avoid nested repeats such as (a+)+.`,
  );
}

async function* blocksOf(
  file: string,
  size: number,
  path: string,
  signal: AbortSignal | undefined,
): AsyncGenerator<Block> {
  const reader = openText(file, size);
  if (!reader) throw toolError(`${path} holds binary data, so it cannot be searched.`);
  try {
    let firstLine = 1;
    let unfinished = '';
    for await (const chunk of reader.chunks(signal)) {
      const lines = chunk.split('\n');
      lines[0] = unfinished + lines[0];
      const characters = unfinished.length + chunk.length;
      unfinished = lines.pop() ?? '';
      if (lines.length) yield { path, firstLine, lines, characters };
      firstLine += lines.length;
      if (unfinished.length > MAX_SEARCHED_BYTES)
        throw toolError(
          `Line ${firstLine} of ${path} is too long to search. Read it in parts, or use the shell.`,
        );
    }
    if (unfinished) yield { path, firstLine, lines: [unfinished], characters: unfinished.length };
  } finally {
    reader.close();
  }
}
