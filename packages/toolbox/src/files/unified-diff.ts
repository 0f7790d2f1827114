import { plainText } from './encoding.ts';

const CONTEXT_LINES = 3;

/** Finding the smallest diff takes time in the square of its size. */
const MAX_CHANGED_LINES = 2000;

/** The model wrote the change itself, so it needs only enough of the diff to see that it landed. */
const MAX_RESULT_CHARACTERS = 4000;

/** A unified diff of one file. A side that is absent is a file that doesn't exist. */
export async function unifiedDiff(
  path: string,
  before: string | undefined,
  after: string | undefined,
): Promise<string> {
  const { from, to, linesAbove } = changedPart(plainText(before ?? ''), plainText(after ?? ''));
  const { structuredPatch } = await import('diff');
  const patch = structuredPatch('', '', from, to, '', '', {
    context: CONTEXT_LINES,
    maxEditLength: MAX_CHANGED_LINES,
  });
  return [
    `--- ${before === undefined ? '/dev/null' : `a/${path}`}`,
    `+++ ${after === undefined ? '/dev/null' : `b/${path}`}`,
    ...(patch?.hunks ?? [allReplaced(from, to)]).flatMap((hunk) => [
      `@@ -${range(linesAbove + hunk.oldStart, hunk.oldLines)} +${range(linesAbove + hunk.newStart, hunk.newLines)} @@`,
      hunk.lines.join('\n'),
    ]),
  ].join('\n');
}

/** A diff as a tool's result. */
export function shortDiff(diff: string): string {
  if (diff.length <= MAX_RESULT_CHARACTERS) return diff;
  const shown = diff.slice(0, MAX_RESULT_CHARACTERS).trimEnd();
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
    linesAbove: from.slice(0, start + 1).split('\n').length - 1,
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
