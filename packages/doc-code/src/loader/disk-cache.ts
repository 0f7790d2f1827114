import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, sep } from 'node:path';
import { attempt } from '../attempt.ts';
import { hashOf } from '../files/fingerprint.ts';
import { OWN_FILE } from '../files/own-files.ts';
import type { CompiledModule } from './compiled-module.ts';

// An entry is a line with the format and a checksum, then JSON. Anything else is a miss, never an error.
const FORMAT = 'toolspan-doc-code 1';
const INSTALLATION = dirname(OWN_FILE);
const MAX_AGE_MS = 30 * 24 * 60 * 60 * 1000;

const pruned = new Set<string>();

export function readCached(cacheDir: string, file: string): CompiledModule | undefined {
  try {
    const bytes = readFileSync(entryOf(cacheDir, file));
    const end = bytes.indexOf('\n');
    const body = bytes.subarray(end + 1);
    if (bytes.toString('latin1', 0, end) !== headerOf(body)) return undefined;
    const compiled: CompiledModule = JSON.parse(body.toString());
    return compiled.file === file ? compiled : undefined;
  } catch {
    return undefined;
  }
}

export function writeCached(cacheDir: string, compiled: CompiledModule): void {
  const entry = entryOf(cacheDir, compiled.file);
  const draft = `${entry}.${process.pid}`;
  const body = JSON.stringify(compiled);
  try {
    mkdirSync(dirname(entry), { recursive: true, mode: 0o700 });
    pruneOnce(dirname(entry));
    try {
      writeFileSync(draft, `${headerOf(Buffer.from(body))}\n${body}`);
      renameSync(draft, entry);
    } finally {
      rmSync(draft, { force: true });
    }
  } catch {
    // The next start compiles again.
  }
}

/** Only a start that compiles pays for this. An old entry that is still in use costs one more compilation. */
function pruneOnce(folder: string): void {
  if (pruned.has(folder)) return;
  pruned.add(folder);
  for (const name of readdirSync(folder)) {
    const entry = folder + sep + name;
    attempt(() => Date.now() - statSync(entry).mtimeMs > MAX_AGE_MS && rmSync(entry));
  }
}

function headerOf(body: Uint8Array): string {
  return `${FORMAT} ${hashOf(body)}`;
}

/** Two installations may compile a file differently, so each has entries of its own. */
function entryOf(cacheDir: string, file: string): string {
  return [cacheDir, 'doc-code', hashOf(Buffer.from(INSTALLATION + file))].join(sep);
}
