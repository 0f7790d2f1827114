import type { Session } from 'node:inspector/promises';

export interface Watch {
  /** Goes up for as long as the main thread's event loop turns. */
  beats: Int32Array;
  /** How many calls are under way. */
  calls: Int32Array;
  /** Goes up when a call starts, reports progress or ends, all of which can happen within one turn. */
  renewals: Int32Array;
  /** The URL of the folder with toolspan's own code. */
  ownFolder: string;
  tickMs: number;
  /** How long a call may hold the main thread. */
  limitMs: number;
  signals: string[];
}

/** The watchdog's thread. It is started from this function's text, so it can use nothing from outside it. */
export async function watch(
  { beats, calls, renewals, ownFolder, tickMs, limitMs, signals }: Watch,
  load: NodeJS.Require,
): Promise<never> {
  /** How long after a signal the main thread's JavaScript is stopped, and how long until the process is. */
  const [STOP_MS, KILL_MS] = [1000, 5000];
  /** Node aborts on the async ids that stopped code leaves behind. Its handler of uncaught errors clears them. */
  const UNWIND = `process.setUncaughtExceptionCaptureCallback(() => {});
    process._fatalException(new Error());
    process.setUncaughtExceptionCaptureCallback(null);`;
  /** Gives the files of the code that it interrupts, the innermost first. */
  const FILES_ON_STACK = `(() => {
    const { prepareStackTrace, stackTraceLimit } = Error;
    Error.stackTraceLimit = Infinity;
    Error.prepareStackTrace = (_, frames) => frames.map((frame) => frame.getFileName());
    try { return new Error().stack; } finally { Object.assign(Error, { prepareStackTrace, stackTraceLimit }); }
  })()`;
  /** What toolspan itself may keep busy for long: the compiler and the embedded model. */
  const OWN_LIBRARIES = /node_modules[\\/](typescript|node-llama-cpp)[\\/]/;
  const { parentPort } = process.getBuiltinModule('node:worker_threads');
  const { setTimeout: sleep } = process.getBuiltinModule('node:timers/promises');

  // Times are sums of ticks, so that a process that was suspended does not look stuck.
  let heldMs = 0;
  let signalledMs: number | undefined;
  let [lastBeat, beatAtSignal, lastRenewal] = [0, 0, 0];
  let isStopping = false;
  const isHeld = (): boolean => Atomics.load(beats, 0) === lastBeat;
  const isRenewed = (): boolean => Atomics.load(renewals, 0) !== lastRenewal;
  const isOverdue = (): boolean =>
    isHeld() &&
    (Number(signalledMs) >= STOP_MS || (heldMs >= limitMs && !isRenewed() && Atomics.load(calls, 0) > 0));

  /** Stopping toolspan's own work would leave a promise that never settles. */
  function isToolsCode(files: unknown): boolean {
    if (!Array.isArray(files)) return true;
    const scripts: string[] = files.filter((file) => file && !file.startsWith('node:'));
    const outermost = scripts.findLast((file) => !file.startsWith(ownFolder));
    // A loop of awaits is mostly met between two of them, with no script on the stack.
    return outermost ? !OWN_LIBRARIES.test(outermost) : !scripts.length;
  }

  /** Connects for as short a time as can be: a process that ends meanwhile says that it waits for a debugger. */
  async function inMainThread<T>(work: (session: Session) => Promise<T>): Promise<T> {
    const session = new (process.getBuiltinModule('node:inspector/promises').Session)();
    session.connectToMainThread();
    return work(session).finally(() => session.disconnect());
  }

  async function stop(): Promise<void> {
    isStopping = true;
    // Native code, such as execSync, answers only once it is over. What runs then may be about to yield.
    await inMainThread((session) => session.post('Runtime.evaluate', { expression: '0' }));
    await sleep(tickMs);
    if (isOverdue()) await inMainThread(stopTool);
    isStopping = false;
  }

  async function stopTool(session: Session): Promise<void> {
    const stack = await session.post('Runtime.evaluate', { expression: FILES_ON_STACK, returnByValue: true });
    if (!isOverdue() || !isToolsCode(stack.result.value)) return;
    parentPort?.postMessage('stopped');
    await Promise.all([
      session.post('Runtime.evaluate', { expression: UNWIND }),
      session.post('Runtime.terminateExecution'),
    ]);
  }

  try {
    // Node has no public way for a thread to hear signals. This is how it sets up the main one.
    process.on('newListener', load('internal/process/signal').startListeningIfSignal);
    for (const signal of signals)
      process.on(signal, () => {
        signalledMs ??= 0;
        beatAtSignal = Atomics.load(beats, 0);
      });
  } catch {
    // The time limit still holds.
  }

  for (;;) {
    await sleep(tickMs);
    if (!isHeld()) {
      [lastBeat, heldMs] = [Atomics.load(beats, 0), 0];
      // Between two beats, the main thread has heard the signal itself.
      if (lastBeat > beatAtSignal + 1) signalledMs = undefined;
      continue;
    }
    if (isRenewed()) [lastRenewal, heldMs] = [Atomics.load(renewals, 0), 0];
    heldMs += tickMs;
    if (signalledMs !== undefined) signalledMs += tickMs;
    if (Number(signalledMs) >= KILL_MS) process.kill(process.pid, 'SIGKILL');
    if (isOverdue() && !isStopping) void stop();
  }
}
