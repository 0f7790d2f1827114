/** Keeps `limit` characters of a text, from its start and its end, and says how many it left out between them. */
export function headAndTail(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const half = Math.floor(Math.max(limit, 0) / 2);
  // Half of a surrogate pair is not valid text, and providers refuse it.
  const head = text.slice(0, half).replace(/[\ud800-\udbff]$/, '');
  const tail = text.slice(text.length - half).replace(/^[\udc00-\udfff]/, '');
  // Joining copies the pieces. A slice alone would keep the whole text in memory.
  return [head, `[… ${text.length - head.length - tail.length} characters left out …]`, tail].join('\n');
}
