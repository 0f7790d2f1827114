import type { CallContext } from '@toolspan/tools-generics';
import { locate } from '../files/locate.ts';
import { findProgram } from '../processes/find-program.ts';
import type { Match } from '../search/match.ts';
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
}

/**
 * Search the text of all files. Gives file:line:text for each match. Skips what .gitignore lists.
 * @doc-code-tool
 * @readOnly
 * @example {"pattern": "def main"}
 */
export async function fileRg({ pattern }: SearchInput, context?: CallContext): Promise<string> {
  const search = { pattern, folder: (await locate('.', 'read')).real, signal: context?.signal };
  const program = findProgram('rg');
  const lines: string[] = [];
  for await (const match of program ? ripgrep(program, search) : scanFiles(search)) {
    if (lines.length === MAX_MATCHES) return `${lines.join('\n')}\n[There are more. Narrow the pattern.]`;
    lines.push(`${match.path}:${match.line}:${excerpt(match)}`);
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
