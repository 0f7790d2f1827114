import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, sep } from 'node:path';
import { hashOf } from '../files/fingerprint.ts';
import { OWN_FILE } from '../files/own-files.ts';
import type { CompiledModule } from './compiled-module.ts';

// An entry is a line with the format and a checksum, then JSON. Anything else is a miss, never an error.
const FORMAT = 'toolspan-doc-code 1';
const INSTALLATION = dirname(OWN_FILE);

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

function headerOf(body: Uint8Array): string {
  return `${FORMAT} ${hashOf(body)}`;
}

/** Two installations may compile a file differently, so each has entries of its own. */
function entryOf(cacheDir: string, file: string): string {
  return [cacheDir, 'doc-code', hashOf(Buffer.from(INSTALLATION + file))].join(sep);
}
