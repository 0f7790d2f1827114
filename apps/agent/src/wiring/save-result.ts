import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

/** Keeps a result that was too long for the model in a file that only the user can read, and gives its path. */
export async function saveResult(folder: string, text: string): Promise<string> {
  const { createHash } = process.getBuiltinModule('node:crypto');
  // Named by content, so that a repeated result takes no more room and a replayed run sees the same path.
  const file = join(folder, `${createHash('sha256').update(text).digest('hex').slice(0, 16)}.txt`);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await writeFile(file, text, { mode: 0o600 });
  return file;
}
