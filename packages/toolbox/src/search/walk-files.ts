import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { decodeText } from '@toolspan/tools-generics/internal';
import type { Ignore } from 'ignore';
import { displayPath } from '../files/resolve-links.ts';

/** The rules of one ignore file, and the folder that they count from. */
interface Rules {
  folder: string;
  patterns: Ignore;
}

/** The regular files under a folder that git would not ignore, in order of name. It follows no link. */
export async function* walkFiles(start: string, signal: AbortSignal | undefined): AsyncGenerator<string> {
  async function* walk(folder: string, inherited: Rules[]): AsyncGenerator<string> {
    signal?.throwIfAborted();
    const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
    const hasRules = entries.some(({ name }) => name === '.gitignore' || name === '.git');
    const rules = hasRules ? [...(await rulesIn(folder)), ...inherited] : inherited;
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const path = join(folder, entry.name);
      if (entry.name === '.git' || isIgnored(path, entry.isDirectory(), rules)) continue;
      if (entry.isDirectory()) yield* walk(path, rules);
      else if (entry.isFile()) yield path;
    }
  }

  const above = (await Promise.all(foldersAbove(start).map(rulesIn))).flat();
  // Whoever names an ignored folder wants to see into it.
  yield* walk(
    start,
    above.filter((rules) => !isIgnored(start, true, [rules])),
  );
}

export function isInRepository(folder: string): boolean {
  return existsSync(join(foldersAbove(folder).at(-1) ?? folder, '.git'));
}

/** Nearest first, up to the root of the repository or else of the disk. */
function foldersAbove(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder || existsSync(join(folder, '.git')) ? [] : [parent, ...foldersAbove(parent)];
}

async function rulesIn(folder: string): Promise<Rules[]> {
  const { default: ignore } = await import('ignore');
  const files = await Promise.all(
    ['.gitignore', '.git/info/exclude'].map((name) => readFile(join(folder, name)).catch(() => undefined)),
  );
  const options = { ignorecase: false, allowRelativePaths: true };
  return files.flatMap((bytes) =>
    bytes ? [{ folder, patterns: ignore(options).add(decodeText(bytes)) }] : [],
  );
}

/** The nearest file that says anything about a path decides. */
function isIgnored(path: string, isFolder: boolean, nearestFirst: Rules[]): boolean {
  for (const { folder, patterns } of nearestFirst) {
    const { ignored, unignored } = patterns.test(displayPath(folder, path) + (isFolder ? '/' : ''));
    if (ignored || unignored) return ignored;
  }
  return false;
}
