import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { BatchError } from '@toolspan/batch';
import { journalOf } from '@toolspan/batch/internal';

const FORMAT_VERSION = 1;

/**
 * The id in the names of a batch's workflows, by which the same command finds those that it started before.
 * It is kept beside the results. Deleting them starts a new batch.
 */
export function batchIdOf(out: string): string {
  const file = `${out}.temporal`;
  if (existsSync(file) && existsSync(journalOf(out))) return readId(file);
  const id = randomBytes(6).toString('hex');
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(`${file}.draft`, `${JSON.stringify({ version: FORMAT_VERSION, id })}\n`);
  renameSync(`${file}.draft`, file);
  return id;
}

function readId(file: string): string {
  try {
    const { version, id } = JSON.parse(readFileSync(file, 'utf8'));
    if (version === FORMAT_VERSION && typeof id === 'string') return id;
  } catch {
    // The message below covers it.
  }
  throw new BatchError(
    `${file} cannot be read by this toolspan. If you delete it, rows that have no result yet start anew.`,
  );
}
