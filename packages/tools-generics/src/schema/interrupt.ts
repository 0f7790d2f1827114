/** The little of `node:vm` that is used. This package imports nothing of Node's, so that it runs in a browser. */
interface Vm {
  createContext(slot: Slot): Slot;
  Script: new (code: string) => { runInContext(slot: Slot, options: object): unknown };
}

type Slot = { work?: (() => unknown) | undefined };
type Host = { process?: { getBuiltinModule?(name: 'node:vm'): Vm } };

let runner: { script: InstanceType<Vm['Script']>; slot: Slot } | undefined;

/** Runs code that never yields, and throws `message` if it takes too long. Only Node can interrupt it. */
export function interruptAfter<T>(timeout: number, message: string, work: () => T): T {
  const vm = (globalThis as Host).process?.getBuiltinModule?.('node:vm');
  if (!vm) return work();
  runner ??= { script: new vm.Script('work()'), slot: vm.createContext({}) };
  const { script, slot } = runner;
  slot.work = work;
  try {
    return script.runInContext(slot, { timeout, displayErrors: false }) as T;
  } catch (error) {
    throw Object(error).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT' ? new Error(message) : error;
  } finally {
    slot.work = undefined;
  }
}
