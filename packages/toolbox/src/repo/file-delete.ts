import type { Stats } from 'node:fs';
import { lstat, rmdir, unlink } from 'node:fs/promises';
import { type CallReview, toolError } from '@toolspan/tools-generics';
import { explained } from '../files/file-errors.ts';
import { locate, type Place } from '../files/locate.ts';
import { reviewChange } from '../files/review-change.ts';
import { readTextFile } from '../files/text-file.ts';
import { unifiedDiff } from '../files/unified-diff.ts';
import { checkWritable, inTurn } from '../files/write-safely.ts';

interface DeleteInput {
  /** Its path */
  filename: string;
}

/**
 * Delete a file or an empty folder.
 * @doc-code-tool
 * @destructive
 * @review reviewDelete
 */
export async function fileDelete({ filename }: DeleteInput): Promise<string> {
  const { place, stats } = await findTarget(filename);
  const remove = stats.isDirectory() ? rmdir : unlink;
  await inTurn(place, () => explained('delete', place, () => remove(place.real)));
  return `Deleted ${place.shown}.`;
}

export async function reviewDelete({ filename }: DeleteInput): Promise<CallReview> {
  const { place, stats } = await findTarget(filename);
  const old = stats.isFile() ? await readTextFile(place) : undefined;
  return reviewChange(
    place,
    typeof old === 'object'
      ? { kind: 'diff', text: await unifiedDiff(place.shown, old.text, undefined) }
      : { kind: 'text', text: `Delete ${place.shown}` },
  );
}

async function findTarget(filename: string): Promise<{ place: Place; stats: Stats }> {
  const place = await locate(filename, 'unlink');
  if (place.subjects.includes('.')) throw toolError('The working folder itself cannot be deleted.');
  const stats = await explained('delete', place, () => lstat(place.real));
  if (stats.isFile()) await checkWritable(place);
  return { place, stats };
}
