/** The longest delay that a timer takes. It turns off the SDK's time limits where the pipeline has its own. */
export const NO_TIMEOUT: number = 2 ** 31 - 1;

/** Waits for `work`, but no longer than `ms`. Resolves to `undefined` if it is late, and lets it go on. */
export function within<T>(ms: number, work: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => resolve(undefined), ms);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
