import { interruptible, OutOfTime } from './interruptible.ts';

/** Work that yields a promise whenever it has to wait, and gets back that promise's outcome. */
export type Steps<T> = Generator<Promise<unknown>, T, unknown>;

const TICK_MS = 100;

/** Runs steps to their end, unless they wait or spin for longer than the limit. */
export async function finishWithin<T>(limitMs: number, steps: Steps<T>): Promise<T> {
  const advance = (resume: () => IteratorResult<Promise<unknown>, T>) =>
    interruptible(limitMs, () => {
      const next = resume();
      // It is awaited a moment later, and must not count as unhandled until then.
      if (!next.done) next.value.catch(() => {});
      return next;
    });
  let step = await advance(() => steps.next());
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
      step = await advance(await Promise.race([resume, expiry]));
    }
    return step.value;
  } finally {
    clearInterval(timer);
  }
}
