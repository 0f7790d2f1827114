import type { Context, Script } from 'node:vm';

const LIMIT_MS = 5000;

let runner: { script: Script; sandbox: Context } | undefined;

/**
 * The result of some synchronous work, or nothing if it runs out of time or of stack. A pattern that backtracks
 * without end blocks this thread, so no signal can reach it: only a script's time limit can.
 */
export function withinTime<T>(work: () => T): T | undefined {
  const vm = process.getBuiltinModule('node:vm');
  runner ??= { script: new vm.Script('work()'), sandbox: vm.createContext() };
  const { script, sandbox } = runner;
  sandbox.work = work;
  try {
    return script.runInContext(sandbox, { timeout: LIMIT_MS });
  } catch (error) {
    const late = (error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
    if (late || error instanceof RangeError) return undefined;
    throw error;
  } finally {
    sandbox.work = undefined;
  }
}
