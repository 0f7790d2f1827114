import { spawn } from 'node:child_process';
import { closeSync, fstatSync, openSync } from 'node:fs';
import type { Socket } from 'node:net';
import type { Readable } from 'node:stream';

/** `cat` waits on the host, not on us, so the shell stays to end it when descriptor 3 says that we have gone. */
const RELAY = 'exec 4<&0; /bin/cat <&4 & exec <&- >&- 4<&-; read -r _ <&3; kill $!';

let reserved: Readable | undefined;

/**
 * Keeps stdin for the protocol, and gives the only stream that still reads it. A tool or its child process
 * finds stdin empty from now on. `serveStdio` calls it; call it earlier if your tools may read as they are imported.
 */
export function reserveStdin(): Readable {
  reserved ??= relayedStdin() ?? process.stdin;
  return reserved;
}

/** Node has no `dup` to move descriptor 0, so a child takes it over. A terminal is left as it is. */
function relayedStdin(): Readable | undefined {
  if (process.platform === 'win32' || fstatSync(0).isCharacterDevice()) return undefined;
  const relay = spawn('/bin/sh', ['-c', RELAY], {
    env: {},
    stdio: ['inherit', 'pipe', 'ignore', 'pipe'],
    detached: true,
  }).on('error', () => {});
  if (relay.pid === undefined) return undefined;
  closeSync(0);
  openSync('/dev/null', 'r');

  const input = relay.stdout as Socket;
  const lifeline = relay.stdio[3] as Socket;
  for (const handle of [relay, input, lifeline]) handle.unref();
  // Like stdin, it keeps the process alive only while it is being read.
  return input
    .on('resume', () => input.ref())
    .on('pause', () => input.unref())
    .on('end', () => lifeline.destroy());
}
