/** Larger files are data rather than source, and are searched only when they are named. */
export const MAX_SEARCHED_BYTES: number = 16 * 1024 * 1024;

export interface Search {
  pattern: string;
  folder: string;
  signal: AbortSignal | undefined;
}

/** A line that matches. */
export interface Match {
  /** Relative to the folder, with forward slashes. */
  path: string;
  /** Counted from 1. */
  line: number;
  /** Where in `text` the match starts. */
  column: number;
  text: string;
}
