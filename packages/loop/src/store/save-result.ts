import { mkdir, readdir, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

const KEPT_MS = 7 * 24 * 60 * 60 * 1000;

const swept = new Set<string>();

/**
 * For an agent's `saveResult`: keeps each result that was too long for the model in a file that only the user can
 * read, for a week.
 */
export function saveResultsIn(folder: string): (text: string) => Promise<string> {
  return async (text) => {
    const { createHash } = process.getBuiltinModule('node:crypto');
    // Named by content, so that a repeated result takes no more room and a replayed run sees the same path.
    const file = join(folder, `${createHash('sha256').update(text).digest('hex').slice(0, 16)}.txt`);
    await mkdir(folder, { recursive: true, mode: 0o700 });
    await writeFile(file, text, { mode: 0o600 });
    if (!swept.has(folder)) await sweep(folder);
    return file;
  };
}

/** Removes the results that are over a week old. Once a process is enough, and only one that adds to them. */
async function sweep(folder: string): Promise<void> {
  swept.add(folder);
  for (const name of await readdir(folder)) {
    if (!/^[\da-f]{16}\.txt$/.test(name)) continue;
    const file = join(folder, name);
    try {
      if (Date.now() - (await stat(file)).mtimeMs > KEPT_MS) await rm(file);
    } catch {
      // Another process got there first.
    }
  }
}
