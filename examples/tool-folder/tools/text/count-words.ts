/**
 * @doc-code-tool
 * @purpose Count the words in a text, in any language
 * @param text The text to count
 */
export function countWords(text: string): number {
  const segments = new Intl.Segmenter(undefined, { granularity: 'word' }).segment(text);
  return [...segments].filter((segment) => segment.isWordLike).length;
}
