import { plainText } from './encoding.ts';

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
  const [from, to] = [plainText(before ?? ''), plainText(after ?? '')];
  const { structuredPatch } = await import('diff');
  const patch = structuredPatch('', '', from, to, '', '', { context: 3, maxEditLength: MAX_CHANGED_LINES });
  return [
    `--- ${before === undefined ? '/dev/null' : `a/${path}`}`,
    `+++ ${after === undefined ? '/dev/null' : `b/${path}`}`,
    ...(patch?.hunks ?? [wholeFile(from, to)]).flatMap((hunk) => [
      `@@ -${range(hunk.oldStart, hunk.oldLines)} +${range(hunk.newStart, hunk.newLines)} @@`,
      hunk.lines.join('\n'),
    ]),
  ].join('\n');
}

/** A diff as a tool's result. */
export function shortDiff(diff: string): string {
  if (diff.length <= MAX_RESULT_CHARACTERS) return diff;
  const shown = diff.slice(0, diff.lastIndexOf('\n', MAX_RESULT_CHARACTERS));
  return `${shown}\n[The whole change was made. The rest of the diff is not shown.]`;
}

function range(start: number, lines: number): string {
  return `${lines ? start : start - 1},${lines}`;
}

function wholeFile(from: string, to: string) {
  const marked = (text: string, mark: string): string[] =>
    (text ? text.replace(/\n$/, '').split('\n') : []).map((line) => mark + line);
  const [removed, added] = [marked(from, '-'), marked(to, '+')];
  const lines = removed.concat(added);
  return { oldStart: 1, oldLines: removed.length, newStart: 1, newLines: added.length, lines };
}
