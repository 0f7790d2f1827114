import type { AgentEvent } from './events.ts';
import type { RunOptions } from './options.ts';

/**
 * Turns a run's callback into an async iterator. The run starts now and not at the first read, so that its tools
 * see the caller's async context, whoever reads it.
 */
export function streamEvents(
  start: (options: RunOptions) => Promise<unknown>,
  signal: AbortSignal | undefined,
): AsyncIterableIterator<AgentEvent> {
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

  async function* read(): AsyncGenerator<AgentEvent> {
    while (queue.length || !ended) {
      if (queue.length) yield* queue.splice(0);
      else await new Promise<void>((resolve) => (wake = resolve));
    }
    await running;
  }
  const events = read();

  return {
    next: () => events.next(),
    // A generator's own `return` waits for a read that is under way, which may take as long as a tool.
    async return() {
      leaving.abort();
      await running;
      return events.return(undefined);
    },
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}
