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
  const calls = counter();
  let isWatching = false;
  return async (request, scope) => {
    const tool = isWatching ? undefined : scope.registry.getTool(request.name);
    if (tool && tool.source !== 'builtin' && !tool.location?.file.endsWith('.py')) {
      startThread(calls, timeoutMs);
      isWatching = true;
    }
    Atomics.add(calls, 0, 1);
    try {
      // Stopping code also drops the microtasks that wait behind it, so each call starts in a task of its own.
      await setImmediate();
      return await call(request, scope);
    } finally {
      Atomics.sub(calls, 0, 1);
    }
  };
}

function counter(): Int32Array {
  return new Int32Array(new SharedArrayBuffer(4));
}

function startThread(calls: Int32Array, timeoutMs: number): void {
  const given: Watch = {
    beats: counter(),
    calls,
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
    .on('error', (error: Error) => warn(`A tool that never yields cannot be stopped: ${error.message}`))
    .unref();
}
