import { realpathSync, type Stats, statSync } from 'node:fs';
import { isAbsolute, relative, resolve, sep } from 'node:path';

/** True for the folder itself and for anything under it. Links are not followed. */
export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== '..' && !isAbsolute(way);
}

/** A path as messages, models and rules show it: with forward slashes, and relative when it is inside the folder. */
export function displayPath(folder: string, path: string): string {
  return (isInside(folder, path) ? relative(folder, path) || '.' : path).replaceAll(sep, '/');
}

/** The one spelling of a path: links resolved, in the disk's letter case. A missing path is only made absolute. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return resolve(path);
  }
}

/** None for a path that is missing or out of reach. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

export function isFile(path: string): boolean {
  return statOf(path)?.isFile() ?? false;
}

export function isFolder(path: string): boolean {
  return statOf(path)?.isDirectory() ?? false;
}
