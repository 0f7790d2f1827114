/**
 * @doc-code-tool
 * @purpose Count the words in a text, in any language
 * @param text The text to count
 */
export function countWords(text: string): number {
  const segmenter = new Intl.Segmenter(undefined, { granularity: 'word' });
  let count = 0;
  // Piece by piece, since on Node 20 each segment copies the whole text that it comes from.
  for (const [piece] of text.matchAll(/[^\s。、，]+/g)) {
    for (const { isWordLike } of segmenter.segment(piece)) if (isWordLike) count++;
  }
  return count;
}
