/** Something wrong with a tool's source. An error keeps the tool from loading; a warning does not. */
export interface Diagnostic {
  severity: 'error' | 'warning';
  file: string;
  line: number;
  message: string;
  /** The name of the tool that it is about, if it is about one. */
  tool?: string | undefined;
}

/** `weather.ts:12: …`, with the file written as the reader knows it. */
export function formatDiagnostic(
  { severity, file, line, message }: Diagnostic,
  shownFile: string = file,
): string {
  return `${shownFile}:${line}: ${severity === 'warning' ? 'warning: ' : ''}${message}`;
}
