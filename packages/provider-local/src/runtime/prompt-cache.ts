import { createHash, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readdir, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { LlamaContextSequence } from 'node-llama-cpp';

/** A saved state can take hundreds of megabytes. */
const MAX_FILES = 3;

/**
 * The file that holds a model's state after its last system prompt and tools, so that the next process need
 * not read them again. Its name stands for all that the state depends on, llama.cpp's version included.
 */
export async function promptCacheFile(
  modelsDir: string,
  modelFile: string,
  { model, contextSize }: LlamaContextSequence,
): Promise<string> {
  const { size, mtimeMs } = await stat(modelFile);
  const key = JSON.stringify([
    modelFile,
    size,
    mtimeMs,
    contextSize,
    model.llama.llamaCppRelease,
    model.llama.gpu,
  ]);
  return join(modelsDir, '.prompts', `${createHash('sha256').update(key).digest('hex').slice(0, 16)}.state`);
}

export async function restorePrompt(sequence: LlamaContextSequence, file: string): Promise<void> {
  if (!existsSync(file)) return;
  try {
    // The risk is a state from another model, which the file's name rules out.
    await sequence.loadStateFromFile(file, { acceptRisk: true });
  } catch {
    await sequence.clearHistory();
  }
}

/** Never fails: with a full or read-only disk, the next process only starts more slowly. */
export async function savePrompt(sequence: LlamaContextSequence, file: string): Promise<void> {
  const partial = `${file}.${randomUUID()}.part`;
  try {
    await mkdir(dirname(file), { recursive: true, mode: 0o700 });
    await sequence.saveStateToFile(partial);
    await rename(partial, file);
    await dropOldest(dirname(file));
  } catch {
    await rm(partial, { force: true }).catch(() => {});
  }
}

async function dropOldest(folder: string): Promise<void> {
  const paths = (await readdir(folder)).map((name) => join(folder, name));
  const files = await Promise.all(paths.map(async (path) => ({ path, time: (await stat(path)).mtimeMs })));
  for (const { path } of files.sort((a, b) => b.time - a.time).slice(MAX_FILES))
    await rm(path, { force: true });
}
