import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Embed } from './embedding-ranker.ts';
import { DIMENSIONS } from './encoder.ts';

/** Keeps each text's vector in a file named by the text's hash. One that is missing or cut short is made again. */
export function cachedIn(folder: string, embed: Embed): Embed {
  const fileOf = (text: string): string =>
    join(folder, createHash('sha256').update(text).digest('hex').slice(0, 32));
  return async (texts) => {
    const vectors = new Map(texts.map((text) => [text, read(fileOf(text))]));
    const missing = [...vectors.keys()].filter((text) => !vectors.get(text));
    const made = missing.length ? await embed(missing) : [];
    for (const [place, text] of missing.entries()) {
      const vector = Float32Array.from(made[place] ?? []);
      vectors.set(text, vector);
      try {
        mkdirSync(folder, { recursive: true });
        writeFileSync(fileOf(text), vector);
      } catch {
        // A folder that can't be written only costs time.
      }
    }
    return texts.map((text) => vectors.get(text) ?? []);
  };
}

function read(file: string): Float32Array | undefined {
  try {
    const vector = new Float32Array(new Uint8Array(readFileSync(file)).buffer);
    return vector.length === DIMENSIONS ? vector : undefined;
  } catch {
    return undefined;
  }
}
