import type { ReadStream } from 'node:tty';
import { withoutLiveArea } from './live-area.ts';
import { holdStderr, printToStderr, releaseStderr, screen } from './output.ts';

let keyboard: ReadStream | null | undefined;
let lastTurn: Promise<unknown> = Promise.resolve();

/** Where answers come from: stdin, or the terminal itself when stdin is a pipe. */
function findKeyboard(): ReadStream | null {
  if (!process.stderr.isTTY) return null;
  if (process.stdin.isTTY) return process.stdin;
  try {
    const { openSync } = process.getBuiltinModule('node:fs');
    const { ReadStream } = process.getBuiltinModule('node:tty');
    return new ReadStream(openSync(process.platform === 'win32' ? '\\\\.\\CONIN$' : '/dev/tty', 'r+'));
  } catch {
    return null;
  }
}

export function canAsk(): boolean {
  if (keyboard === undefined) keyboard = findKeyboard();
  return keyboard !== null;
}

/** Reads one line. It gives nothing at the end of input, on an abort, or if there is nobody to ask. */
export type AskLine = (
  prompt: string,
  options?: { secret?: boolean | undefined },
) => Promise<string | undefined>;

/** Gives `talk` the terminal to itself, after any dialogue that began earlier. */
export function dialogue<T>(talk: (ask: AskLine) => Promise<T>, signal?: AbortSignal): Promise<T> {
  const ask: AskLine = (prompt, { secret = false } = {}) => readAnswer(prompt, secret, signal);
  const turn = lastTurn.then(() => withoutLiveArea(() => talk(ask)));
  lastTurn = turn.catch(() => undefined);
  return turn;
}

/** Asks a question whose answer is no, unless it is yes. */
export function confirm(question: string, signal?: AbortSignal): Promise<boolean> {
  return dialogue(async (ask) => /^y(es)?$/i.test((await ask(`${question} [y/N] `))?.trim() ?? ''), signal);
}

async function readAnswer(
  prompt: string,
  secret: boolean,
  signal: AbortSignal | undefined,
): Promise<string | undefined> {
  if (!canAsk() || signal?.aborted) return undefined;
  const { createInterface } = process.getBuiltinModule('node:readline');
  const lastLine = prompt.lastIndexOf('\n') + 1;
  printToStderr(secret ? prompt : prompt.slice(0, lastLine));
  holdStderr();
  const output = secret ? undefined : screen();
  const reader = createInterface({
    input: keyboard as ReadStream,
    output,
    terminal: true,
    prompt: prompt.slice(lastLine),
    signal,
  });
  const answer = await new Promise<string | undefined>((resolve) => {
    reader.once('line', resolve).once('close', () => resolve(undefined));
    // The terminal is raw while a line is read, so Ctrl-C comes as a key and not as a signal.
    reader.once('SIGINT', () => {
      process.emit('SIGINT', 'SIGINT');
      resolve(undefined);
    });
    if (!secret) reader.prompt();
  });
  reader.close();
  if (secret || answer === undefined) screen().write('\n');
  releaseStderr();
  return answer;
}
