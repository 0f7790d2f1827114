import { type Stats, statSync } from 'node:fs';
import { isAbsolute, relative, sep } from 'node:path';

/** A folder is inside itself. */
export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

/** A path as a message shows it: relative when it is inside the working folder. */
export function displayPath(file: string, cwd: string): string {
  return (isInside(cwd, file) && relative(cwd, file)) || file;
}

/** None for a path that is missing or out of reach. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}
