import type { AgentEvent } from './events.ts';
import type { RunOptions } from './options.ts';

/** Turns a run's callback into an async iterator. The run starts at the first read, and is cancelled with the last. */
export async function* streamEvents(
  start: (options: RunOptions) => Promise<unknown>,
  signal: AbortSignal | undefined,
): AsyncGenerator<AgentEvent> {
  const leaving = new AbortController();
  const queue: AgentEvent[] = [];
  let ended = false;
  let wake = (): void => {};

  const running = start({
    signal: signal ? AbortSignal.any([signal, leaving.signal]) : leaving.signal,
    onEvent(event) {
      queue.push(event);
      wake();
    },
  });
  const end = (): void => {
    ended = true;
    wake();
  };
  running.then(end, end);

  try {
    while (queue.length || !ended) {
      if (queue.length) yield* queue.splice(0);
      else await new Promise<void>((resolve) => (wake = resolve));
    }
  } finally {
    leaving.abort();
    await running;
  }
}
