import type { ToolRegistry } from '@toolspan/tools-generics';
import { promptsOf, type ServeOptions } from './serve-options.ts';

const POLL_MS = 1000;

const latestRefresh = new WeakMap<ToolRegistry, { started: boolean; done: Promise<void> }>();

/**
 * Resolves after a refresh that began later than this call. Requests that come together share one,
 * and go on in the order they came.
 */
export function refreshed(registry: ToolRegistry): Promise<void> {
  const latest = latestRefresh.get(registry);
  if (latest && !latest.started) return latest.done;
  const start = (): Promise<void> => {
    next.started = true;
    return registry.refresh();
  };
  const next = { started: false, done: (latest?.done ?? Promise.resolve()).then(start, start) };
  latestRefresh.set(registry, next);
  return next.done;
}

/** Reports each change of the tools or prompts, saved files included. Returns a function that stops. */
export function followRegistry(
  registry: ToolRegistry,
  options: ServeOptions,
  onChange: (list: 'tools' | 'prompts') => void,
): () => void {
  const snapshot = (): string => JSON.stringify(promptsOf(options));
  let prompts = snapshot();
  let stopped = false;
  async function poll(): Promise<void> {
    await refreshed(registry);
    const before = prompts;
    prompts = snapshot();
    if (!stopped && prompts !== before) onChange('prompts');
  }
  // A failure here shows in the answer to the host's next request.
  const timer = setTimeout(async () => {
    await poll().catch(() => {});
    if (!stopped) timer.refresh();
  }, POLL_MS).unref();
  const unsubscribe = registry.subscribe(() => onChange('tools'));
  return () => {
    stopped = true;
    clearTimeout(timer);
    unsubscribe();
  };
}
