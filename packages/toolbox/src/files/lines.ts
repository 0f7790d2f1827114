/** How many lines end before an offset. Splitting a large text would take many times its size in memory. */
export function linesBefore(text: string, offset: number): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0 && at < offset; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

/** The offset that is so many line ends further on, or else the end of the text. */
export function skipLines(text: string, offset: number, count: number): number {
  let at = offset;
  for (let left = count; left > 0 && at < text.length; left--) at = text.indexOf('\n', at) + 1 || text.length;
  return at;
}

/** A part of a text with no character cut in two. It is a copy: a slice would keep the whole text in memory. */
export function partOf(text: string, start: number, end: number): string {
  return Buffer.from(text.slice(start, end).replace(/^\p{Surrogate}|\p{Surrogate}$/gu, '')).toString();
}
