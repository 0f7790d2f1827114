const SIGNS = /@doc-code-tool|\bfactoryTool(?:\s*[(<]|\s+as\s)|\bextends\s+[\w$.]*Tool/;

/** A cheap test that spares most files the type checker. */
export function mayHoldTools(text: string): boolean {
  return SIGNS.test(text) || (/\bextends\s/.test(text) && /(?<![.\w])use\s*[=(:<]/.test(text));
}
