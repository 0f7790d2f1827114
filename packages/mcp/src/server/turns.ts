export interface Turn {
  /** Resolves when the call may run, or when its signal aborts. */
  readonly ready: Promise<void> | undefined;
  end(): void;
}

interface Waiter {
  alone: boolean;
  start(): void;
}

/** Lets calls run side by side in the order they came, but one that changes things runs alone. */
export class Turns {
  readonly #waiting = new Set<Waiter>();
  readonly #running = new Set<Waiter>();

  take(alone: boolean, signal: AbortSignal): Turn {
    const waiter: Waiter = { alone, start: () => {} };
    const end = (): void => {
      this.#waiting.delete(waiter);
      this.#running.delete(waiter);
      this.#admit();
    };
    this.#waiting.add(waiter);
    this.#admit();
    if (this.#running.has(waiter) || signal.aborted) return { ready: undefined, end };
    const ready = new Promise<void>((resolve) => {
      waiter.start = resolve;
      signal.addEventListener('abort', () => resolve(), { once: true });
    });
    return { ready, end };
  }

  #admit(): void {
    for (const waiter of this.#waiting) {
      const [running] = this.#running;
      if (running && (running.alone || waiter.alone)) return;
      this.#waiting.delete(waiter);
      this.#running.add(waiter);
      waiter.start();
    }
  }
}
