import { mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

let claims = 0;

/**
 * Takes the right to write a file, and returns the function that gives it up. Throws if a live process has it.
 *
 * Each taker first puts its own claim in a folder and only then looks for others, so two can never both win,
 * and the claim of a killed process is removed without a race.
 */
export function lock(file: string, advice = 'End that one first, or start a new conversation.'): () => void {
  const folder = `${file}.lock`;
  const own = `${process.pid}-${claims++}`;
  claim(folder, own);
  const release = (): void => {
    rmSync(join(folder, own), { force: true });
    try {
      rmdirSync(folder);
    } catch {
      // Another claim is in it.
    }
  };

  for (const other of readdirSync(folder).filter((name) => name !== own)) {
    const pid = Number.parseInt(other, 10);
    if (isRunning(pid, join(folder, other))) {
      release();
      throw new Error(`${file} is open in another toolspan (process ${pid}). ${advice}`);
    }
    rmSync(join(folder, other), { force: true });
  }
  return release;
}

function claim(folder: string, name: string): void {
  for (let attempt = 1; ; attempt++) {
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      writeFileSync(join(folder, name), processState(process.pid)?.started ?? '', { mode: 0o600 });
      return;
    } catch (error) {
      // A process that was leaving removed the folder in between.
      if ((error as NodeJS.ErrnoException).code !== 'ENOENT' || attempt === 3) throw error;
    }
  }
}

function isRunning(pid: number, claimFile: string): boolean {
  try {
    process.kill(pid, 0);
    const state = processState(pid);
    const started = readFileSync(claimFile, 'utf8');
    return !state || (!state.zombie && (!started || started === state.started));
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** On Linux, tells a claim's process from a later one with the same id, as in a restarted container. */
function processState(pid: number): { zombie: boolean; started: string } | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return { zombie: fields[0] === 'Z', started: fields[19] ?? '' };
  } catch {
    return undefined;
  }
}
