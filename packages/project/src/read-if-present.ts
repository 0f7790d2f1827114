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
