import { createContext, Script } from 'node:vm';

export class OutOfTime extends Error {}

interface Job {
  limitMs: number;
  run(): void;
  reject(error: unknown): void;
}

/** Watching for a timeout takes a thread, so jobs that start within this time of each other share one. */
const SHARED_MS = 20;

const queue: Job[] = [];
let watched: { script: Script; context: { work?: () => void } } | undefined;

/** Runs synchronous code that may never return, or may try to end the process. */
export function interruptible<T>(limitMs: number, work: () => T): Promise<T> {
  return new Promise((resolve, reject) => {
    if (queue.push({ limitMs, run: () => resolve(work()), reject }) === 1) queueMicrotask(drain);
  });
}

function drain(): void {
  const { exit } = process;
  let isDraining = true;
  const guardedExit: typeof exit = (code) => {
    if (!isDraining) return exit(code);
    throw new Error('it called process.exit(). Keep what a script does out of a file of tools.');
  };
  process.exit = guardedExit;
  while (queue[0]) runSome(queue[0].limitMs);
  isDraining = false;
  if (process.exit === guardedExit) process.exit = exit;
}

function runSome(limitMs: number): void {
  watched ??= { script: new Script('work()'), context: createContext({}) };
  let current = queue[0];
  watched.context.work = () => {
    const last = Date.now() + SHARED_MS;
    do {
      current = queue.shift();
      current?.run();
    } while (queue[0]?.limitMs === limitMs && Date.now() < last);
  };
  try {
    const timeout = Math.min(Math.ceil(limitMs) + SHARED_MS, 2 ** 31);
    watched.script.runInContext(watched.context, { timeout, displayErrors: false });
  } catch (error) {
    if (current === queue[0]) queue.shift();
    current?.reject(Object(error).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT' ? new OutOfTime() : error);
  }
}
