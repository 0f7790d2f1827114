import { existsSync, readFileSync } from 'node:fs';
import { statOf } from 'toolspan-system/paths';

interface Watched {
  /** The bytes that were loaded, in base64. None if the file could not be read. */
  data: string | undefined;
  stamp?: string | undefined;
}

/** Two saves this close can get one timestamp, so the stamp of a younger file proves nothing. */
const CLOCK_STEP_MS = 2000;

/** Notices saves by `stat`. A save that changes no byte is no change, so it costs no module its state. */
export class WatchedFiles {
  readonly #files = new Map<string, Watched>();
  #awaited: string[] = [];

  set(file: string, data: string | undefined = readData(file)): void {
    this.#files.set(file, { data });
  }

  /** Paths that do not exist yet, and count as changed once they do. */
  await(paths: readonly string[]): void {
    this.#awaited = [...new Set(paths)].filter((path) => !existsSync(path));
  }

  /** The paths that have changed since they were set, or since this was last asked. */
  takeChanges(): string[] {
    const changed = this.#awaited.filter((path) => existsSync(path));
    if (changed.length) this.await(this.#awaited);
    for (const [file, watched] of this.#files) {
      const stats = statOf(file);
      const stamp = stats ? `${stats.ino}:${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}` : 'absent';
      if (stamp === watched.stamp) continue;
      const data = readData(file);
      if (data !== watched.data) changed.push(file);
      const isYoung = stats && Math.abs(Date.now() - stats.ctimeMs) < CLOCK_STEP_MS;
      this.#files.set(file, { data, stamp: isYoung ? undefined : stamp });
    }
    return changed;
  }
}

function readData(file: string): string | undefined {
  try {
    return statOf(file)?.isFile() ? readFileSync(file, 'base64') : undefined;
  } catch {
    return undefined;
  }
}
