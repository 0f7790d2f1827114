import { plainText } from './encoding.ts';
import { linesBefore, partOf } from './lines.ts';

const CONTEXT_LINES = 3;
const NO_FILE = '/dev/null';

/** Finding the smallest diff takes time in the square of its size. */
const MAX_CHANGED_LINES = 2000;

/** Nobody reads a diff of more, and its lines would take many times the file's size in memory. */
const MAX_SHOWN_LINES = 200_000;

/** The model wrote the change itself, so it needs only enough of the diff to see that it landed. */
const MAX_RESULT_CHARACTERS = 4000;
const MAX_NEW_FILE_CHARACTERS = 400;

/** A unified diff of one file. A side that is absent is a file that doesn't exist. */
export async function unifiedDiff(
  path: string,
  before: string | undefined,
  after: string | undefined,
): Promise<string> {
  const { from, to, linesAbove } = changedPart(plainText(before ?? ''), plainText(after ?? ''));
  const header = `--- ${before === undefined ? NO_FILE : `a/${path}`}\n+++ ${after === undefined ? NO_FILE : `b/${path}`}`;
  const [removed = 0, added = 0] = [from, to].map((text) => linesBefore(text, text.length));
  if (removed + added > MAX_SHOWN_LINES) {
    return `${header}\n[From line ${linesAbove + 1}, ${removed} lines become ${added}: too many to show.]`;
  }
  const { structuredPatch } = await import('diff');
  const patch = structuredPatch('', '', from, to, '', '', {
    context: CONTEXT_LINES,
    maxEditLength: MAX_CHANGED_LINES,
  });
  return [
    header,
    ...(patch?.hunks ?? [allReplaced(from, to)]).flatMap((hunk) => [
      `@@ -${range(linesAbove + hunk.oldStart, hunk.oldLines)} +${range(linesAbove + hunk.newStart, hunk.newLines)} @@`,
      hunk.lines.join('\n'),
    ]),
  ].join('\n');
}

/** A diff as a tool's result. That of a new file only repeats the input. */
export function shortDiff(diff: string): string {
  const most = diff.startsWith(`--- ${NO_FILE}`) ? MAX_NEW_FILE_CHARACTERS : MAX_RESULT_CHARACTERS;
  if (diff.length <= most) return diff;
  // Half a line would look like a line that was written wrong.
  const shown = partOf(diff, 0, diff.lastIndexOf('\n', most));
  return `${shown}\n[The whole change was made. The rest of the diff is not shown.]`;
}

/** Drops the lines that both texts start and end with, less some context, so that a small edit of a large file is cheap. */
function changedPart(from: string, to: string): { from: string; to: string; linesAbove: number } {
  const shorter = Math.min(from.length, to.length);
  let head = 0;
  while (head < shorter && from.charCodeAt(head) === to.charCodeAt(head)) head++;
  let tail = 0;
  while (
    tail < shorter - head &&
    from.charCodeAt(from.length - tail - 1) === to.charCodeAt(to.length - tail - 1)
  )
    tail++;

  let [start, end] = [head, from.length - tail - 1];
  for (let line = 0; line <= CONTEXT_LINES; line++) {
    start = start > 0 ? from.lastIndexOf('\n', start - 1) : -1;
    const next = from.indexOf('\n', end + 1);
    end = next < 0 ? from.length - 1 : next;
  }
  const dropped = from.length - end - 1;
  return {
    from: from.slice(start + 1, end + 1),
    to: to.slice(start + 1, to.length - dropped),
    linesAbove: linesBefore(from, start + 1),
  };
}

function range(start: number, lines: number): string {
  return `${lines ? start : start - 1},${lines}`;
}

function allReplaced(from: string, to: string) {
  const marked = (text: string, mark: string): string[] =>
    (text ? text.replace(/\n$/, '').split('\n') : []).map((line) => mark + line);
  const [removed, added] = [marked(from, '-'), marked(to, '+')];
  const lines = removed.concat(added);
  return { oldStart: 1, oldLines: removed.length, newStart: 1, newLines: added.length, lines };
}
