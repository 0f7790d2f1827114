import { setImmediate } from 'node:timers/promises';
import type { callTool } from '@toolspan/tools-generics';
import { warn } from '../terminal/output.ts';
import { ENDING_SIGNALS } from './interrupts.ts';
import { type Watch, watch } from './watchdog-thread.ts';

const TICK_MS = 250;
/** However short the time limit, a busy machine is no endless loop. */
const LEAST_MS = 3000;

/**
 * Makes the time limit and signals reach a JavaScript tool that never yields. No timer or signal listener runs
 * while it loops, so another thread has to stop it. That costs about 50 ms of CPU, so it starts with the
 * first call that may need it: the built-ins bound their own work, and Python runs in another process.
 */
export function watched(call: typeof callTool, timeoutMs: number): typeof callTool {
  const [calls, renewals] = [counter(), counter()];
  const renew = (): void => void Atomics.add(renewals, 0, 1);
  let isWatching = false;
  return async (request, scope) => {
    const tool = isWatching ? undefined : scope.registry.getTool(request.name);
    if (tool && tool.source !== 'builtin' && !tool.location?.file.endsWith('.py')) {
      isWatching = true;
      try {
        startThread({ calls, renewals }, timeoutMs);
      } catch (error) {
        warnUnwatched(error as Error);
      }
    }
    Atomics.add(calls, 0, 1);
    try {
      // Stopping code also drops the microtasks that wait behind it, so each call starts in a task of its own.
      await setImmediate();
      return await call(request, {
        ...scope,
        onEvent(event) {
          if (event.type !== 'call_log') renew();
          scope.onEvent?.(event);
        },
      });
    } finally {
      Atomics.sub(calls, 0, 1);
    }
  };
}

function warnUnwatched({ message }: Error): void {
  warn(`A tool that never yields cannot be stopped: ${message}`);
}

function counter(): Int32Array {
  return new Int32Array(new SharedArrayBuffer(4));
}

function startThread(counters: Pick<Watch, 'calls' | 'renewals'>, timeoutMs: number): void {
  const given: Watch = {
    beats: counter(),
    ...counters,
    ownFolder: new URL('.', import.meta.url).href,
    tickMs: TICK_MS,
    limitMs: timeoutMs > 0 ? Math.max(timeoutMs, LEAST_MS) : Infinity,
    signals: ENDING_SIGNALS,
  };
  setInterval(() => Atomics.add(given.beats, 0, 1), TICK_MS / 2).unref();
  const { Worker } = process.getBuiltinModule('node:worker_threads');
  const thread = new Worker(`(${watch})(require('node:worker_threads').workerData, require)`, {
    eval: true,
    workerData: given,
    execArgv: ['--expose-internals'],
    // None of the user's NODE_OPTIONS, and no pipes into this thread's output.
    env: {},
    stdout: true,
    stderr: true,
  });
  thread
    .on('message', () => warn('Stopped JavaScript that ran on without yielding.'))
    .on('error', warnUnwatched)
    .unref();
}
