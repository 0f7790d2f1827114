import { readFile, stat } from 'node:fs/promises';
import { toolError } from '@toolspan/tools-generics';
import { decodeText, messageOf } from '@toolspan/tools-generics/internal';
import { detectEncoding } from '../files/encoding.ts';
import { displayPath } from '../files/resolve-links.ts';
import { MAX_SEARCHED_BYTES, type Match, type Search } from './match.ts';
import { walkFiles } from './walk-files.ts';

const MAX_MS_PER_FILE = 5000;

/** Searches without ripgrep. */
export async function* scanFiles({ pattern, folder, file: only, signal }: Search): AsyncGenerator<Match> {
  const expression = compile(pattern);
  // A pattern that backtracks without end would block this thread, and only a script's time limit can stop it.
  const vm = process.getBuiltinModule('node:vm');
  const script = new vm.Script('work()');
  const sandbox = vm.createContext();

  for await (const file of only ? [only] : walkFiles(folder, signal)) {
    signal?.throwIfAborted();
    const path = displayPath(folder, file);
    const lines = await linesOf(file).catch(() => []);
    let columns: number[];
    try {
      sandbox.work = () => lines.map((line) => line.search(expression));
      columns = script.runInContext(sandbox, { timeout: MAX_MS_PER_FILE });
    } catch {
      throw toolError(
        `The pattern takes too long on ${path}. Simplify it: avoid nested repeats such as (a+)+.`,
      );
    }
    for (const [at, column] of columns.entries()) {
      if (column >= 0) yield { path, line: at + 1, column, text: lines[at] as string };
    }
  }
}

async function linesOf(file: string): Promise<string[]> {
  const { size } = await stat(file);
  if (!size || size > MAX_SEARCHED_BYTES) return [];
  const bytes = await readFile(file);
  return detectEncoding(bytes) ? decodeText(bytes).replace(/\n$/, '').split('\n') : [];
}

function compile(pattern: string): RegExp {
  const [source, flags] = pattern.startsWith('(?i)') ? [pattern.slice(4), 'i'] : [pattern, ''];
  try {
    return new RegExp(source, `${flags}u`);
  } catch {
    // Unicode mode refuses harmless escapes, such as `\-`.
  }
  try {
    return new RegExp(source, flags);
  } catch (error) {
    throw toolError(
      `${messageOf(error)}. Put \\ before a character that is meant literally.`,
      'invalid_input',
    );
  }
}
