import { createContext, Script } from 'node:vm';

/** Work that yields a promise whenever it has to wait, and gets back that promise's outcome. */
export type Steps<T> = Generator<Promise<unknown>, T, unknown>;

export class OutOfTime extends Error {}

const TICK_MS = 100;
let runner: { script: Script; context: { work?: () => unknown } } | undefined;

/** Runs steps to their end, unless they wait or spin for longer than the limit. */
export async function finishWithin<T>(limitMs: number, steps: Steps<T>): Promise<T> {
  let step = interruptible(limitMs, () => steps.next());
  if (step.done) return step.value;

  // Ticks are counted rather than time, so that one file that blocks the thread does not use up the others' limits.
  let timer: NodeJS.Timeout | undefined;
  const expiry = new Promise<never>((_, reject) => {
    let waited = 0;
    timer = setInterval(() => {
      waited += TICK_MS;
      if (waited >= limitMs) reject(new OutOfTime());
    }, TICK_MS);
  });
  try {
    while (!step.done) {
      const resume: Promise<() => IteratorResult<Promise<unknown>, T>> = step.value.then(
        (value) => () => steps.next(value),
        (error) => () => steps.throw(error),
      );
      step = interruptible(limitMs, await Promise.race([resume, expiry]));
    }
    return step.value;
  } finally {
    clearInterval(timer);
  }
}

/** Runs synchronous code that may never return, or may try to end the process. */
function interruptible<T>(limitMs: number, work: () => T): T {
  runner ??= { script: new Script('work()'), context: createContext({}) };
  const { exit } = process;
  let isRunning = true;
  const guardedExit: typeof exit = (code) => {
    if (isRunning)
      throw new Error('it called process.exit(). Keep what a script does out of a file of tools.');
    return exit(code);
  };
  process.exit = guardedExit;
  try {
    runner.context.work = work;
    return runner.script.runInContext(runner.context, { timeout: Math.ceil(limitMs), displayErrors: false });
  } catch (error) {
    throw Object(error).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT' ? new OutOfTime() : error;
  } finally {
    isRunning = false;
    if (process.exit === guardedExit) process.exit = exit;
  }
}
