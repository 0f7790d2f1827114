import { realpathSync, statSync } from 'node:fs';
import { isAbsolute, relative, sep } from 'node:path';
import { isMissing, readTextFile } from 'toolspan-system/text-file';

/** A file's text, or `undefined` if there is no such file. Throws if there is one and it can't be read. */
export function readIfPresent(file: string, maxBytes?: number): string | undefined {
  try {
    return readTextFile(file, { maxBytes });
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

/** The one spelling of a path: links resolved, in the disk's letter case. A missing path stays as it is. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}

/** True also for the folder itself. */
export function contains(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return !isAbsolute(way) && way !== '..' && !way.startsWith(`..${sep}`);
}

export function isFolder(path: string): boolean {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
  } catch {
    return false;
  }
}
