/** By then the code has loaded. A change of V8's flags any sooner would void its cache of compiled code. */
const AFTER_MS = 2000;

/**
 * Each request of a long run is a large string that is soon garbage, and V8 lets a heap grow to four times
 * what is live before it collects. This has it collect sooner.
 */
export function keepHeapLean(): void {
  const tune = (): void =>
    process.getBuiltinModule('node:v8').setFlagsFromString('--heap-growing-percent=30');
  setTimeout(tune, AFTER_MS).unref();
}
