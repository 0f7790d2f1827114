import type { Socket } from 'node:net';
import { toolError } from '@toolspan/tools-generics';
import { workspace } from '../workspace.ts';
import { BoundedOutput } from './bounded-output.ts';
import { childEnvironment, withoutKeys } from './environment.ts';
import type { Command } from './find-program.ts';

/** How long to wait for the output's end after an exit. A job left in the background holds it open for good. */
const DRAIN_MS = 250;

export interface RunOptions {
  cwd?: string;
  env?: Record<string, string>;
  stdin?: string;
  /** By default stderr joins the output, as it does on a terminal. */
  dropStderr?: boolean;
  signal: AbortSignal | undefined;
}

export interface Finished {
  output: string;
  /** The exit code, or the signal that ended it. */
  status: number | string;
}

/** Runs a command to its end, in a process group of its own that an abort ends whole. */
export async function runCommand(
  { program, args, verbatim }: Command,
  options: RunOptions,
): Promise<Finished> {
  const { cwd, processes } = workspace();
  const { signal } = options;
  signal?.throwIfAborted();
  const child = process.getBuiltinModule('node:child_process').spawn(program, args, {
    cwd: options.cwd ?? cwd,
    env: childEnvironment(options.env),
    detached: process.platform !== 'win32',
    windowsHide: true,
    windowsVerbatimArguments: verbatim,
  });
  const { pid } = child;
  if (pid === undefined) {
    const cause = await new Promise<NodeJS.ErrnoException>((resolve) => child.once('error', resolve));
    throw toolError(`Cannot start ${program} in ${options.cwd ?? cwd} (${cause.code}).`, 'unavailable');
  }
  processes.add(pid);

  const output = new BoundedOutput();
  const collect = (chunk: Buffer): void => output.add(chunk);
  const pipes = [child.stdout, child.stderr] as Socket[];
  child.stdout.on('data', collect);
  child.stderr.on('data', options.dropStderr ? () => undefined : collect);
  // A command need not read its input.
  child.stdin.on('error', () => undefined).end(options.stdin);

  const stop = (): void => void processes.stop(pid);
  signal?.addEventListener('abort', stop);
  const status = await new Promise<number | string>((resolve) => {
    child.once('exit', (code, killedBy) => {
      const done = (): void => {
        clearTimeout(timer);
        resolve(code ?? String(killedBy));
      };
      // The immediate lets a busy process read what is waiting in the pipes first.
      const timer = setTimeout(() => setImmediate(done), DRAIN_MS);
      child.once('close', done);
    });
  });
  signal?.removeEventListener('abort', stop);
  for (const pipe of pipes) if (!pipe.destroyed) pipe.off('data', collect).resume().unref();
  signal?.throwIfAborted();
  return { output: withoutKeys(output.text()), status };
}

/** A command's result for the model. A failing command is still a result: running failing tests is part of the work. */
export function describeRun({ output, status }: Finished): string {
  if (status === 0) return output || '[no output]';
  return withNote(output, typeof status === 'number' ? `exit code ${status}` : `ended by ${status}`);
}

export function withNote(output: string, note: string): string {
  return `${output}${output && !output.endsWith('\n') ? '\n' : ''}[${note}]`;
}
