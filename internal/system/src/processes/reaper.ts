import type { Socket } from 'node:net';

// Each line lists the groups that are alive. The input ends when this process does, even by SIGKILL.
// Where there is a /proc, the jobs in those groups' sessions are ended too.
const SCRIPT = `
while read -r line; do groups=$line; done
[ -n "$groups" ] || exit 0
for file in /proc/[0-9]*/stat; do
  read -r stat <"$file" || continue
  set -- \${stat##*) }
  case " $groups " in *" $3 "*) ;; *" $4 "*) groups="$groups $3" ;; esac
done
send() { left=; for group in $groups; do kill -s "$1" -- "-$group" && left="$left $group"; done; groups=$left; }
send TERM
for _ in 1 2 3 4 5; do [ -n "$groups" ] || exit 0; sleep 0.1; send 0; done
send KILL`;

/** A small process that outlives this one, to end the groups that it had no chance to end itself. */
export interface Reaper {
  watch(groups: Iterable<number>): void;
  dismiss(): void;
}

/** Nothing where there is no shell to run it. */
export function startReaper(): Reaper | undefined {
  if (process.platform === 'win32') return undefined;
  const { spawn } = process.getBuiltinModule('node:child_process');
  const child = spawn('/bin/sh', ['-c', SCRIPT, 'toolspan-reaper'], {
    cwd: '/',
    env: { PATH: `/usr/bin:/bin:${process.env.PATH}` },
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  child.on('error', () => undefined).unref();
  if (child.pid === undefined) return undefined;
  (child.stdin as Socket).on('error', () => undefined).unref();
  return {
    watch: (groups) => void child.stdin.write(`${[...groups].join(' ')}\n`),
    dismiss: () => void child.stdin.end('\n'),
  };
}
