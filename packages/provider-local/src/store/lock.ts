import { mkdir, readFile, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const POLL_MS = 200;
const HEARTBEAT_MS = 5000;
const STALE_MS = 60_000;

/** Runs `work` while no other process, and no other call in this one, works on `file`. */
export async function withLock<T>(
  file: string,
  options: { onWait(): void; signal: AbortSignal | undefined },
  work: () => Promise<T>,
): Promise<T> {
  const lock = `${file}.lock`;
  await mkdir(dirname(lock), { recursive: true });
  for (let tries = 0; !(await take(lock)); tries++) {
    if (tries === 1) options.onWait();
    await sleep(POLL_MS, undefined, { signal: options.signal });
    await clearIfAbandoned(lock);
  }
  const heartbeat = setInterval(() => utimes(lock, new Date(), new Date()).catch(() => {}), HEARTBEAT_MS);
  try {
    return await work();
  } finally {
    clearInterval(heartbeat);
    await rm(lock, { force: true });
  }
}

async function take(lock: string): Promise<boolean> {
  try {
    await writeFile(lock, `${process.pid} ${hostname()}`, { flag: 'wx' });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
    throw error;
  }
}

/** Clearing has a lock of its own, or the slower of two waiters would clear the lock that the faster just took. */
async function clearIfAbandoned(lock: string): Promise<void> {
  const guard = `${lock}.clearing`;
  if (!(await isAbandoned(lock))) return;
  if (await take(guard)) {
    if (await isAbandoned(lock)) await rm(lock, { force: true });
  } else if (!(await isAbandoned(guard))) {
    return;
  }
  await rm(guard, { force: true });
}

async function isAbandoned(lock: string): Promise<boolean> {
  try {
    if (Date.now() - (await stat(lock)).mtimeMs > STALE_MS) return true;
    const [pid, host] = (await readFile(lock, 'utf8')).split(' ');
    // Signal 0 only asks whether the process is there.
    if (host === hostname()) process.kill(Number(pid), 0);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}
