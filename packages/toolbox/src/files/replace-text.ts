import { toolError } from '@toolspan/tools-generics';
import { lineEndOf, plainText, withLineEnds } from './encoding.ts';

const MAX_LINES_NAMED = 20;

export interface Replacement {
  find: string;
  replace: string;
  all: boolean;
}

/** Replaces text, whatever its line ends, and leaves every other character as it is. Throws unless the match is clear. */
export function replaceText(saved: string, { find, replace, all }: Replacement, path: string): string {
  const plain = plainText(saved);
  const wanted = plainText(find);
  if (!wanted) throw toolError('find is empty. Give the text to replace.', 'invalid_input');
  const starts = occurrences(plain, wanted);
  if (!starts.length) throw toolError(`find does not occur in ${path}. ${adviceOnMiss(plain, wanted)}`);
  if (starts.some((start, at) => start + wanted.length > (starts[at + 1] ?? Infinity))) {
    throw toolError(
      `find overlaps itself in ${path}, at ${linesOf(plain, starts)}. Add the text around it to make it unique.`,
    );
  }
  if (starts.length > 1 && !all) {
    throw toolError(
      `find occurs ${starts.length} times in ${path}, at ${linesOf(plain, starts)}. Add the text around it to make it unique, or set replace_all.`,
    );
  }

  const replacement = withLineEnds(replace, lineEndOf(saved));
  const savedOffset = offsetsIn(saved);
  const pieces: string[] = [];
  let keptFrom = 0;
  for (const start of starts) {
    pieces.push(saved.slice(keptFrom, savedOffset(start)), replacement);
    keptFrom = savedOffset(start + wanted.length);
  }
  return pieces.join('') + saved.slice(keptFrom);
}

/** Where a text starts. The search ends at the first overlap, which is enough to refuse the edit. */
function occurrences(text: string, wanted: string): number[] {
  const starts: number[] = [];
  for (let at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + 1)) {
    const overlaps = at < (starts.at(-1) ?? -Infinity) + wanted.length;
    starts.push(at);
    if (overlaps) break;
  }
  return starts;
}

/** Turns offsets in the plain text, asked for in rising order, into offsets in the saved one. */
function offsetsIn(saved: string): (plainOffset: number) => number {
  let inSaved = saved.startsWith('\ufeff') ? 1 : 0;
  let inPlain = 0;
  return (plainOffset) => {
    for (; inPlain < plainOffset; inPlain++) inSaved += saved.startsWith('\r\n', inSaved) ? 2 : 1;
    return inSaved;
  };
}

function linesOf(text: string, starts: number[]): string {
  const named = starts.slice(0, MAX_LINES_NAMED).map((start) => text.slice(0, start).split('\n').length);
  const lines = [...new Set(named)];
  return `line${lines.length > 1 ? 's' : ''} ${lines.join(', ')}${starts.length > named.length ? ' and more' : ''}`;
}

/** Most misses are wrong indentation, or a slip after a first line that is right. Show what is really there. */
function adviceOnMiss(text: string, wanted: string): string {
  const squeezed = (line: string): string => line.replace(/\s+/g, '');
  const wantedLines = wanted.trim().split('\n');
  const first = squeezed(wantedLines[0] ?? '');
  const lines = text.split('\n');
  const at = first ? lines.findIndex((line) => squeezed(line).includes(first)) : -1;
  if (at < 0) return 'Read the file, and copy the text exactly.';
  const there = lines.slice(at, at + Math.min(wantedLines.length, MAX_LINES_NAMED)).join('\n');
  return `Copy the text exactly. From line ${at + 1} the file has:\n${there.slice(0, 2000)}`;
}
