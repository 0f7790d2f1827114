import { stat } from 'node:fs/promises';
import { dirname, posix } from 'node:path';
import { type CallContext, toolError } from '@toolspan/tools-generics';
import { locate } from '../files/locate.ts';
import { findProgram } from '../processes/find-program.ts';
import { MAX_SEARCHED_BYTES, type Match, type Search } from '../search/match.ts';
import { ripgrep } from '../search/ripgrep.ts';
import { scanFiles } from '../search/scan-files.ts';

const MAX_MATCHES = 200;
const MAX_LINE_LENGTH = 240;

interface SearchInput {
  /**
   * A regular expression. Start it with (?i) to ignore case
   * @minLength 1
   * @maxLength 10000
   */
  pattern: string;
  /** A folder or file to search. By default, the working folder */
  path?: string;
}

/**
 * Search the text of files. Gives file:line:text for each match. Skips what .gitignore lists.
 * @doc-code-tool
 * @readOnly
 * @example {"pattern": "def main"}
 */
export async function fileRg({ pattern, path = '.' }: SearchInput, context?: CallContext): Promise<string> {
  const place = await locate(path, 'read');
  const found = await stat(place.real).catch(() => undefined);
  if (found?.isFile() && found.size > MAX_SEARCHED_BYTES)
    throw toolError(`${place.shown} is too large to search. Read it in parts, or use the shell.`);
  if (!found?.isFile() && !found?.isDirectory())
    throw toolError(`There is no file or folder ${place.shown}. Leave out path to search everything.`);
  const search: Search = found.isFile()
    ? { pattern, folder: dirname(place.real), file: place.real, signal: context?.signal }
    : { pattern, folder: place.real, signal: context?.signal };
  // One file is not worth a process.
  const program = search.file ? undefined : findProgram('rg');
  const lines: string[] = [];
  for await (const match of program ? ripgrep(program, search) : scanFiles(search)) {
    if (lines.length === MAX_MATCHES) return `${lines.join('\n')}\n[There are more. Narrow the pattern.]`;
    const shown = search.file ? place.shown : posix.join(place.shown, match.path);
    lines.push(`${shown}:${match.line}:${excerpt(match)}`);
  }
  return lines.join('\n') || 'No matches.';
}

/** Of a long line, such as minified code, the part around the match. */
function excerpt({ text, column }: Match): string {
  if (text.length <= MAX_LINE_LENGTH) return text;
  const start = Math.max(0, column - MAX_LINE_LENGTH / 3);
  const end = start + MAX_LINE_LENGTH;
  return `${start ? '…' : ''}${text.slice(start, end)}${end < text.length ? '…' : ''}`;
}
