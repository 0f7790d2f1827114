import type { Stats } from 'node:fs';
import { access, constants, mkdir, open, rename, rm, truncate, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { toolError } from '@toolspan/tools-generics';
import { explained, statFile } from './file-errors.ts';
import type { Place } from './locate.ts';

const turns = new Map<string, Promise<unknown>>();

/** Lets runs that go side by side change one file in turn, so that neither loses the other's change. */
export async function inTurn<T>({ real }: Place, work: () => Promise<T>): Promise<T> {
  const turn = (turns.get(real) ?? Promise.resolve()).then(work, work);
  turns.set(real, turn);
  try {
    return await turn;
  } finally {
    if (turns.get(real) === turn) turns.delete(real);
  }
}

/** Throws if the file is read-only. Renaming over it would work, and so would anything that root does. */
export async function checkWritable(place: Place): Promise<Stats | undefined> {
  const stats = await statFile(place);
  if (!stats) return undefined;
  if (!(stats.mode & 0o222)) throw toolError(`${place.shown} is read-only. Nothing was changed.`);
  await explained('write', place, () => access(place.real, constants.W_OK));
  return stats;
}

/** Gives a file new content all at once or not at all, and keeps its mode and owner. Makes missing folders. */
export async function replaceFile(place: Place, content: Buffer | AsyncIterable<Buffer>): Promise<void> {
  const old = await checkWritable(place);
  const draft = join(dirname(place.real), `.toolspan-${crypto.randomUUID()}.tmp`);
  await explained('write', place, async () => {
    await mkdir(dirname(draft), { recursive: true });
    const file = await open(draft, 'wx', old ? 0o600 : 0o666);
    try {
      await writeFile(file, content);
      if (old) {
        // Only root may give a file away, and some file systems have no modes. Neither should stop the write.
        await file.chown(old.uid, old.gid).catch(() => undefined);
        await file.chmod(old.mode & 0o7777).catch(() => undefined);
      }
      await file.sync();
      await file.close();
      await rename(draft, place.real);
    } catch (error) {
      await file.close().catch(() => undefined);
      await rm(draft, { force: true });
      throw error;
    }
  });
}

/** Adds to a file in place, so that a program which has it open loses nothing. A failure takes the addition back. */
export async function appendToFile(place: Place, bytes: Buffer): Promise<void> {
  if (!(await checkWritable(place))) return replaceFile(place, bytes);
  await explained('write', place, async () => {
    const file = await open(place.real, 'a');
    try {
      const { size } = await file.stat();
      await file.appendFile(bytes).catch(async (error) => {
        // By its path, since Windows will not truncate through a handle that appends.
        await truncate(place.real, size);
        throw error;
      });
    } finally {
      await file.close();
    }
  });
}
