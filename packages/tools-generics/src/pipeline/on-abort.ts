interface Waiting {
  listeners: Set<() => void>;
  tellAll(): void;
}

const waitingFor = new WeakMap<AbortSignal, Waiting>();

/**
 * Calls `listener` when the signal aborts, and returns the function that stops listening. Calls that run side
 * by side share one real listener: Node warns of a leak at the eleventh.
 */
export function onAbort(signal: AbortSignal, listener: () => void): () => void {
  const { listeners, tellAll } = waitingFor.get(signal) ?? startWaiting(signal);
  if (!listeners.size) signal.addEventListener('abort', tellAll);
  listeners.add(listener);
  return () => {
    if (listeners.delete(listener) && !listeners.size) signal.removeEventListener('abort', tellAll);
  };
}

/** Waits for something that may pay the signal no heed, such as a person. Rejects once the signal aborts. */
export function untilAborted<T>(work: T | Promise<T>, signal: AbortSignal | undefined): T | Promise<T> {
  if (!signal || !(work instanceof Promise)) return work;
  return new Promise((resolve, reject) => {
    const giveUp = (): void => {
      stopListening();
      reject(signal.reason);
    };
    const stopListening = onAbort(signal, giveUp);
    work.finally(stopListening).then(resolve, reject);
    if (signal.aborted) giveUp();
  });
}

function startWaiting(signal: AbortSignal): Waiting {
  const listeners = new Set<() => void>();
  const tellAll = (): void => {
    for (const listener of listeners) listener();
  };
  const waiting = { listeners, tellAll };
  waitingFor.set(signal, waiting);
  return waiting;
}
