import { isAbsolute, relative, sep } from 'node:path';

export interface LoadOptions {
  /** Where paths start from, and the working folder of Python tools. By default, this process's. */
  cwd?: string | undefined;
  /** The interpreter. By default `TOOLSPAN_PYTHON`, else a virtual environment, else `python3`. */
  python?: string | undefined;
  /** Where the schemas of TypeScript tools are kept between starts. */
  cacheDir?: string | undefined;
  /** How long one file may take to load. */
  startTimeoutMs?: number | undefined;
  /** Gets notices, and what tools print outside a call. `source` is the source's label. */
  onLog?: ((text: string, source: string) => void) | undefined;
}

export const DEFAULT_START_TIMEOUT_MS = 30_000;

/** A path as a message shows it: relative when it is inside the working folder. */
export function displayPath(file: string, cwd: string): string {
  const inside = relative(cwd, file);
  return !inside || inside.split(sep)[0] === '..' || isAbsolute(inside) ? file : inside;
}
