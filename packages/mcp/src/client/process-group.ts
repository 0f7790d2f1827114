import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { OWN_GROUP, ProcessGroups } from 'toolspan-system/process-groups';
import { within } from '../wire/timing.ts';

/** A process with everything that it starts. `npx` and `sh -c` put the real server one or two levels down. */
export interface ProcessGroup {
  readonly child: ChildProcessWithoutNullStreams;
  stop(): Promise<void>;
}

const EXIT_ON_EOF_MS = 200;
const EXIT_ON_TERM_MS = 1000;

const servers = new ProcessGroups();

/** Starts a server that never outlives this process, and never keeps it from exiting. */
export async function startGroup(
  command: string,
  args: readonly string[],
  options: { cwd: string; env: Record<string, string> },
): Promise<ProcessGroup> {
  // Windows needs help to find and quote for `npx.cmd`.
  const start =
    process.platform === 'win32' ? ((await import('cross-spawn')).default as typeof spawn) : spawn;
  const child = servers.start(() => start(command, args, { ...options, ...OWN_GROUP }));
  const { pid } = child;
  if (pid === undefined) throw await new Promise((resolve) => child.once('error', resolve));

  const exited = new Promise((resolve) => child.once('exit', resolve).on('error', resolve));
  child.stdin.on('error', () => {});
  child.unref();
  for (const pipe of child.stdio) (pipe as Socket | null)?.unref();

  const stop = async (): Promise<void> => {
    child.stdin.end();
    await within(EXIT_ON_EOF_MS, exited);
    await servers.stop(pid, EXIT_ON_TERM_MS);
    await within(EXIT_ON_TERM_MS, exited);
  };
  let stopping: Promise<void> | undefined;
  return { child, stop: () => (stopping ??= stop()) };
}
