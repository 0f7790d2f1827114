import { posix, sep } from 'node:path';
import type { CallContext } from '@toolspan/tools-generics';
import { locate } from '../files/locate.ts';
import { displayPath } from '../files/resolve-links.ts';
import { walkFiles } from '../search/walk-files.ts';

const MAX_FILES = 1000;

interface GlobInput {
  /**
   * A glob, such as *.py (at any depth) or src/*.ts
   * @minLength 1
   * @maxLength 1000
   */
  pattern: string;
}

/**
 * Find files by name. Skips what .gitignore lists.
 * @doc-code-tool
 * @readOnly
 * @example {"pattern": "*.test.ts"}
 */
export async function fileGlob({ pattern }: GlobInput, context?: CallContext): Promise<string> {
  const { default: picomatch } = await import('picomatch');
  // Plain parentheses are part of a folder's name, as in `app/(auth)/`.
  const slashed = pattern.replaceAll(sep, '/').replace(/(?<![!@*+?\\])\(([^()|]*)\)/g, '\\($1\\)');
  const anchored = slashed.includes('/') ? slashed : `**/${slashed}`;
  const scanned = picomatch.scan(anchored);
  const base = scanned.isGlob ? scanned.base : posix.dirname(anchored);
  const glob = scanned.isGlob ? scanned.glob : posix.basename(anchored);
  const matches = picomatch(glob, { dot: true });
  const folder = await locate(base.replace(/\\(.)/g, '$1'), 'read');

  const found: string[] = [];
  for await (const path of walkFiles(folder.real, context?.signal)) {
    const name = displayPath(folder.real, path);
    if (!matches(name)) continue;
    if (found.length === MAX_FILES) return `${found.join('\n')}\n[There are more. Narrow the pattern.]`;
    found.push(posix.join(folder.shown, name));
  }
  return found.join('\n') || 'No file matches.';
}
