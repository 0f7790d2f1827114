/** A cheap test that spares most files the compiler. */
export function mayHoldTools(text: string): boolean {
  return (
    text.includes('@doc-code-tool') ||
    (/\bextends\s/.test(text) && /\bextends\s+[\w$.]*Tool|\buse\s*[=(:<]/.test(text))
  );
}
