import { plain, revealed } from './plain-text.ts';
import { paint } from './style.ts';

let writeStdout: ((text: string, done?: () => void) => void) | undefined;
let isJsonPrinted = false;
/** Erases the spinner, if there is one, so that lasting text doesn't run into it. */
let clearLiveArea: (() => void) | undefined;

export function beforeOutput(clear: () => void): void {
  clearLiveArea = clear;
}

function stdout(): NonNullable<typeof writeStdout> {
  if (!writeStdout) {
    writeStdout = process.stdout.write.bind(process.stdout);
    // A reader such as `head` may leave early. The work goes on, and its output goes nowhere.
    for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  }
  return writeStdout;
}

/** Keeps stdout for results. What tools in this process print goes to stderr, as plain text. */
export function claimStdout(): void {
  stdout();
  const divert = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
    printToStderr(plain(Buffer.from(chunk as string).toString()));
    const done = rest.at(-1);
    if (typeof done === 'function') process.nextTick(done);
    return true;
  };
  process.stdout.write = divert;
  globalThis.console = new console.Console({
    stdout: process.stdout,
    stderr: process.stdout,
    colorMode: false,
  });
}

/** Writes a result to stdout. The caller has made it plain. */
export function print(text: string): void {
  clearLiveArea?.();
  stdout()(text);
}

export function hasPrintedJson(): boolean {
  return isJsonPrinted;
}

export function printJson(value: unknown): void {
  // JSON leaves C1 controls as they are, and a terminal would act on them.
  print(`${revealed(JSON.stringify(value, null, 2))}\n`);
  isJsonPrinted = true;
}

/** Writes to stderr. The caller has made it plain. */
export function printToStderr(text: string): void {
  clearLiveArea?.();
  process.stderr.write(text);
}

export function note(text: string): void {
  printToStderr(`${paint('dim', plain(text))}\n`);
}

export function warn(text: string): void {
  printToStderr(`${paint('yellow', 'warning:')} ${plain(text)}\n`);
}

export function report(text: string): void {
  printToStderr(`${paint('red', 'error:')} ${plain(text)}\n`);
}

/** Resolves when all output has been handed to the system. Exiting sooner would cut a pipe's text short. */
export async function flushOutput(): Promise<void> {
  clearLiveArea?.();
  await new Promise<void>((resolve) => stdout()('', resolve));
  await new Promise((resolve) => process.stderr.write('', resolve));
}
