import { type ChildProcess, type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { within } from '../wire/timing.ts';

/** A process with everything that it starts. `npx` and `sh -c` put the real server one or two levels down. */
export interface ProcessGroup {
  readonly child: ChildProcessWithoutNullStreams;
  stop(): Promise<void>;
}

const EXIT_ON_EOF_MS = 200;
const EXIT_ON_TERM_MS = 1000;

/** Waits for its input to close, which happens however this process ends, and then ends the group. */
const WATCHDOG = `read -r _
kill -s TERM -- "-$1" || exit
for _ in 1 2 3 4 5; do sleep 0.1; kill -s 0 -- "-$1" || exit; done
kill -s KILL -- "-$1"`;

/** Starts a process group that never outlives this process, and never keeps it from exiting. */
export async function startGroup(
  command: string,
  args: readonly string[],
  options: { cwd: string; env: Record<string, string> },
): Promise<ProcessGroup> {
  const onWindows = process.platform === 'win32';
  // Windows needs help to find and quote for `npx.cmd`.
  const start = onWindows ? ((await import('cross-spawn')).default as typeof spawn) : spawn;
  const child = start(command, args, { ...options, detached: !onWindows, windowsHide: true });
  const { pid } = child;
  if (pid === undefined) throw await new Promise((resolve) => child.once('error', resolve));

  const watchdog = onWindows ? undefined : startWatchdog(pid);
  const exited = new Promise<true>((resolve) =>
    child.once('exit', () => resolve(true)).on('error', () => resolve(true)),
  );
  child.stdin.on('error', () => {});
  release(child);

  async function stop(): Promise<void> {
    child.stdin.end();
    if (!(await within(EXIT_ON_EOF_MS, exited)) && onWindows) {
      spawn('taskkill', ['/pid', String(pid), '/t', '/f'], { stdio: 'ignore', windowsHide: true }).on(
        'error',
        () => {},
      );
    }
    if (!onWindows && signalGroup(pid as number, 'SIGTERM')) {
      await within(EXIT_ON_TERM_MS, closed);
      signalGroup(pid as number, 'SIGKILL');
    }
    await within(EXIT_ON_TERM_MS, exited);
    watchdog?.kill('SIGKILL');
  }

  // The pipes close once every process that shares them has gone.
  const closed = new Promise((resolve) => child.once('close', resolve));
  let stopping: Promise<void> | undefined;
  return { child, stop: () => (stopping ??= stop()) };
}

function startWatchdog(group: number): ChildProcess {
  const watchdog = spawn('/bin/sh', ['-c', WATCHDOG, 'toolspan-watchdog', String(group)], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
    cwd: '/',
    env: { PATH: `/usr/bin:/bin:${process.env.PATH}` },
  });
  release(watchdog.on('error', () => {}));
  return watchdog;
}

function release(child: ChildProcess): void {
  child.unref();
  for (const pipe of child.stdio) (pipe as Socket | null)?.unref();
}

function signalGroup(group: number, signal: NodeJS.Signals): boolean {
  try {
    return process.kill(-group, signal);
  } catch {
    return false;
  }
}
