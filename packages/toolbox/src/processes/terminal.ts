import { toolError } from '@toolspan/tools-generics';
import { messageOf } from '@toolspan/tools-generics/internal';
import { BoundedOutput } from 'toolspan-system/bounded-output';
import { workspace } from '../workspace.ts';
import { childEnvironment, KEPT_BYTES, withoutKeys } from './environment.ts';
import { shellCommand } from './shell-command.ts';

/** A read returns once the output has paused for this long, and in any case after the longest wait. */
const PAUSE_MS = 500;
const LONGEST_WAIT_MS = 5000;
const POLL_MS = 25;

/**
 * Output that is unread when a terminal closes is lost. So a shell holds it open after the command, and
 * sends the status as the last of the output, in an escape code that means nothing else.
 */
const HOLD_OPEN = `trap : INT QUIT; "$@"; printf '\\033]7770;%s\\007' $?; exec /bin/sleep 60`;
// biome-ignore lint/suspicious/noControlCharactersInRegex: the mark is an escape code.
const STATUS_MARK = /\x1b\]7770;(\d+)\x07/;

/** A process on a pseudo-terminal. */
export interface Terminal {
  readonly command: string;
  /** How it ended, once it has. */
  readonly ending: string | undefined;
  type(keys: string): void;
  /** Waits for output to come and to pause. */
  settle(signal: AbortSignal | undefined): Promise<void>;
  /** The output since the last time, as plain text. */
  takeOutput(): string;
  stop(): Promise<void>;
}

export async function openTerminal(command: string, signal: AbortSignal | undefined): Promise<Terminal> {
  const { cwd, processes } = workspace();
  const { spawn } = await import('@lydell/node-pty').catch((error) => {
    const cause = messageOf(error).split('\n')[0];
    throw toolError(`This system has no pseudo-terminal support (${cause}). Use shell_exec.`, 'unavailable');
  });
  signal?.throwIfAborted();
  const { program, args, verbatim } = shellCommand(command);
  const [file, line] = verbatim
    ? [program, args.join(' ')]
    : ['/bin/sh', ['-c', HOLD_OPEN, 'sh', program, ...args]];
  // A dumb terminal asks programs for lines of text rather than for a drawn screen.
  const pty = processes.start(() =>
    spawn(file, line, {
      name: 'dumb',
      cols: 200,
      rows: 50,
      cwd,
      env: childEnvironment({ PAGER: 'cat', GIT_PAGER: 'cat' }),
    }),
  );

  let output = new BoundedOutput(KEPT_BYTES);
  let lastActive = performance.now();
  let ending: string | undefined;
  let recent = '';
  pty.onData((data) => {
    recent = recent.slice(-16) + data;
    const status = ending ? undefined : STATUS_MARK.exec(recent)?.[1];
    if (status) {
      ending = `exit code ${status}`;
      pty.kill();
    }
    output.add(Buffer.from(data));
    lastActive = performance.now();
  });
  pty.onExit(({ exitCode, signal: killedBy }) => {
    ending ??= killedBy ? `ended by signal ${killedBy}` : `exit code ${exitCode}`;
  });

  return {
    command,
    get ending() {
      return ending;
    },
    type(keys) {
      lastActive = performance.now();
      // The Enter key sends a carriage return, and programs that read single keys know no other.
      pty.write(keys.replace(/\r?\n/g, '\r'));
    },
    async settle(signal) {
      const deadline = performance.now() + LONGEST_WAIT_MS;
      const paused = (): boolean => !output.isEmpty && performance.now() - lastActive >= PAUSE_MS;
      do {
        await new Promise((resolve) => setTimeout(resolve, POLL_MS));
        signal?.throwIfAborted();
      } while (!ending && !paused() && performance.now() < deadline);
    },
    takeOutput() {
      const text = output.text();
      output = new BoundedOutput(KEPT_BYTES);
      return withoutKeys(asPlainText(text));
    },
    stop: () => processes.stop(pty.pid),
  };
}

/** Drops escape codes, and keeps only the last state of a line that was drawn again, such as a progress bar. */
function asPlainText(output: string): string {
  const { stripVTControlCharacters } = process.getBuiltinModule('node:util');
  return stripVTControlCharacters(output.replace(STATUS_MARK, ''))
    .split('\n')
    .map((line) => line.split('\r').findLast(Boolean) ?? '')
    .join('\n');
}
