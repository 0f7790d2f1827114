import { spawn } from 'node:child_process';
import { closeSync, constants, openSync } from 'node:fs';
import type { Socket } from 'node:net';
import { Writable } from 'node:stream';
import { within } from '../wire/timing.ts';

let reserved: Writable | undefined;
let relayEnded: Promise<unknown> | undefined;

const DRAIN_MS = 2000;

/**
 * Keeps stdout for the protocol, and gives the only stream that still reaches it. Whatever else is printed goes
 * to stderr from now on. `serveStdio` calls it; call it earlier if your tools may print as they are imported.
 */
export function reserveStdout(): Writable {
  if (reserved) return reserved;
  const { stdout, stderr } = process;
  const write = stdout.write.bind(stdout);
  // A host may close stderr.
  stderr.on('error', () => {});
  stdout.write = ((...args: Parameters<typeof stderr.write>) => {
    stderr.write(...args);
    // A writer that was told to wait would wait for this stream to drain, which it never does.
    return true;
  }) as typeof stdout.write;
  reserved = relayedStdout() ?? new Writable({ write: (chunk, _, done) => void write(chunk, done) });
  return reserved;
}

/** Ends the protocol stream, and waits until all of it has reached the real stdout. */
export async function drainStdout(): Promise<void> {
  reserved?.end();
  if (relayEnded) await within(DRAIN_MS, relayEnded);
}

/**
 * Native code and child processes write to descriptor 1 itself, and Node has no `dup2` to move it.
 * So `cat` inherits the real stdout and relays the protocol, while descriptor 1 is opened anew on stderr.
 */
function relayedStdout(): Writable | undefined {
  if (process.platform === 'win32') return undefined;
  const relay = spawn('/bin/cat', { stdio: ['pipe', 'inherit', 'ignore'] }).on('error', () => {});
  if (relay.pid === undefined) return undefined;
  relayEnded = new Promise((resolve) => relay.once('exit', resolve));
  relay.unref();
  (relay.stdin as Socket).unref();
  closeSync(1);
  try {
    // Without O_NONBLOCK, this would wait for ever on a pipe that nobody reads.
    openSync('/dev/stderr', constants.O_WRONLY | constants.O_APPEND | constants.O_NONBLOCK);
  } catch {
    // Linux can't reopen a socket, which is what a host written in Node gives as stderr.
    openSync('/dev/null', 'w');
  }
  return relay.stdin;
}
