import type { Script } from 'node:vm';
import { toolError } from '@toolspan/tools-generics';

/** Whatever the limit, a tool gets this long to reach its first `await`: a busy machine is no endless loop. */
const LEAST_MS = 1000;
const LONGEST_MS = 2 ** 31 - 1;

let watched: { script: Script; context: { start?: (() => unknown) | undefined } } | undefined;

/**
 * Starts a tool so that its time limit and Ctrl-C reach it even in a loop that never yields. That takes threads,
 * at many times the cost of a call, so commands that make calls in bulk go without.
 */
export function guardTool(start: () => unknown, timeoutMs: number): unknown {
  const vm = process.getBuiltinModule('node:vm');
  watched ??= { script: new vm.Script('start()'), context: vm.createContext({}) };
  const { script, context } = watched;
  const timeout = timeoutMs > 0 ? Math.min(Math.max(Math.ceil(timeoutMs), LEAST_MS), LONGEST_MS) : undefined;
  context.start = start;
  try {
    return script.runInContext(context, { timeout, breakOnSigint: true, displayErrors: false });
  } catch (error) {
    const { code } = Object(error);
    if (code === 'ERR_SCRIPT_EXECUTION_TIMEOUT')
      throw toolError(`The tool ran for ${timeoutMs / 1000} s without yielding, and was stopped.`, 'timeout');
    if (code !== 'ERR_SCRIPT_EXECUTION_INTERRUPTED') throw error;
    // The signal went to the script in place of its listeners.
    process.emit('SIGINT', 'SIGINT');
    throw toolError('The call was cancelled while it ran.', 'cancelled');
  } finally {
    context.start = undefined;
  }
}
