/** Adds the few globals that the loop uses and Temporal's sandbox lacks. Each is deterministic there. */
export function completeSandbox(): void {
  const clear = globalThis.clearTimeout;
  Object.assign(globalThis, {
    performance: { now: () => Date.now() },
    // Only JSON is ever cloned.
    structuredClone: (value: unknown) => JSON.parse(JSON.stringify(value)),
    // The sandbox would ask the server to cancel a timer that was never set.
    clearTimeout: (timer: Parameters<typeof clear>[0]) => timer === undefined || clear(timer),
  });
}
