const { exit } = process;

/** Ends the process. `process.exit` no longer does, once tools may be loaded. */
export function endProcess(code: number): never {
  return exit.call(process, code);
}

/** Tools run in this process. One that was a script before may still call `process.exit`: that fails its call alone. */
export function refuseExit(): void {
  process.exit = (code) => {
    throw new Error(`The tool called process.exit(${code ?? ''}). It should return a value, or throw.`);
  };
}

/** Rejects if Node runs out of work while a command still waits. Node would leave without a word. */
export function stalled(): Promise<never> {
  return new Promise((_, reject) => {
    process.once('beforeExit', () =>
      reject(new Error('A tool waits for a promise that nothing can settle.')),
    );
  });
}
