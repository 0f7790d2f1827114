import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import type { Readable } from 'node:stream';
import { toolError } from '@toolspan/tools-generics';

export interface ScriptResult {
  exitCode: number;
  stdout: string;
  stderr: string;
}

export interface ScriptOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  signal?: AbortSignal | undefined;
}

/** How much is kept of each end of each stream. */
const KEPT_BYTES = 64 * 1024;
/** How long to wait for output once the script has ended, in case a process outside its group holds the pipes. */
const DRAIN_MS = 2000;

/** Runs a program by argument list, with no input. Whatever it starts ends with it. Rejects unless it exits with 0. */
export function runScript(
  [program = '', ...args]: readonly string[],
  options: ScriptOptions,
): Promise<ScriptResult> {
  const { cwd, env, signal } = options;
  signal?.throwIfAborted();
  const child = spawn(program, args, {
    cwd,
    env,
    stdio: ['ignore', 'pipe', 'pipe'],
    detached: process.platform !== 'win32',
    windowsHide: true,
  });
  const stdout = keepEnds(child.stdout);
  const stderr = keepEnds(child.stderr);
  const stop = (): void => killGroup(child);
  signal?.addEventListener('abort', stop);
  const release = tieToThisProcess(child);

  let drain: NodeJS.Timeout | undefined;
  child.once('exit', () => {
    stop();
    drain = setTimeout(() => {
      child.stdout.destroy();
      child.stderr.destroy();
    }, DRAIN_MS);
  });

  return new Promise<ScriptResult>((resolve, reject) => {
    child.once('error', (error: NodeJS.ErrnoException) => {
      const cause = error.code === 'ENOENT' ? 'it is not installed, or not on PATH' : error.message;
      reject(toolError(`Cannot start ${program}: ${cause}.`));
    });
    child.once('close', (exitCode, killedBy) => {
      const output = { stdout: stdout(), stderr: stderr() };
      if (exitCode === 0) return resolve({ exitCode, ...output });
      const ending = killedBy ? `was stopped by ${killedBy}` : `exited with code ${exitCode}`;
      const streams = Object.entries(output).flatMap(([name, text]) =>
        text ? [`${name}:\n${text.trimEnd()}`] : [],
      );
      reject(signal?.aborted ? signal.reason : toolError([`The script ${ending}.`, ...streams].join('\n')));
    });
  }).finally(() => {
    clearTimeout(drain);
    signal?.removeEventListener('abort', stop);
    release();
  });
}

/** Ends the script's group if this process ends first, even by SIGKILL. Returns a function that undoes this. */
function tieToThisProcess(child: ChildProcess): () => void {
  if (process.platform === 'win32' || child.pid === undefined) {
    const stop = (): void => killGroup(child);
    process.on('exit', stop);
    return () => process.off('exit', stop);
  }
  // Its input ends when this process does.
  const watchdog = spawn('/bin/sh', ['-c', 'read -r _; kill -s KILL -- "-$0"', String(child.pid)], {
    env: {},
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  watchdog.on('error', () => undefined);
  return () => watchdog.kill('SIGKILL');
}

function killGroup({ pid, exitCode }: ChildProcess): void {
  if (pid === undefined) return;
  if (process.platform === 'win32') {
    if (exitCode === null) spawnSync('taskkill', ['/pid', String(pid), '/t', '/f'], { windowsHide: true });
    return;
  }
  try {
    process.kill(-pid, 'SIGKILL');
  } catch {
    // The group has ended already.
  }
}

/** Reads a stream to its end in bounded memory. The function that it returns gives the head and the tail. */
function keepEnds(stream: Readable): () => string {
  const head: Buffer[] = [];
  let tail: Buffer[] = [];
  let total = 0;
  let inTail = 0;
  stream.on('data', (chunk: Buffer) => {
    const room = Math.max(0, KEPT_BYTES - total);
    total += chunk.length;
    if (room) head.push(chunk.subarray(0, room));
    if (chunk.length <= room) return;
    tail.push(chunk.subarray(room));
    inTail += chunk.length - room;
    if (inTail < 4 * KEPT_BYTES) return;
    tail = [Buffer.concat(tail).subarray(-KEPT_BYTES)];
    inTail = KEPT_BYTES;
  });
  return () => {
    const dropped = total - 2 * KEPT_BYTES;
    if (dropped <= 0) return Buffer.concat([...head, ...tail]).toString();
    return `${Buffer.concat(head)}\n[${dropped} bytes left out]\n${Buffer.concat(tail).subarray(-KEPT_BYTES)}`;
  };
}
