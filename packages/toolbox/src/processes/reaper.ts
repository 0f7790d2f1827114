import type { Socket } from 'node:net';

// Each line lists the groups that are alive. The input ends when this process does, even by SIGKILL.
const SCRIPT = `
while read -r line; do groups=$line; done
[ -n "$groups" ] || exit 0
for group in $groups; do kill -s HUP -- "-$group"; done
sleep 1
for group in $groups; do kill -s KILL -- "-$group"; done`;

/** A small process that outlives this one, to end the groups that it had no chance to end itself. */
export interface Reaper {
  watch(groups: Iterable<number>): void;
  dismiss(): void;
}

export function startReaper(): Reaper {
  const child = process.getBuiltinModule('node:child_process').spawn('/bin/sh', ['-c', SCRIPT], {
    cwd: '/',
    env: { PATH: process.env.PATH },
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  // It is a second line of defence: commands work without it.
  child.on('error', () => undefined).unref();
  (child.stdin as Socket).on('error', () => undefined).unref();
  return {
    watch: (groups) => void child.stdin.write(`${[...groups].join(' ')}\n`),
    dismiss: () => void child.stdin.end('\n'),
  };
}
