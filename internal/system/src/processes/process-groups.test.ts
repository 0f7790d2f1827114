import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, test } from 'vitest';
import { OWN_GROUP, ProcessGroups } from './process-groups.ts';

test.each([
  ['cleans up on SIGTERM is given the time', 'sleep 0.1; exit 7', 30_000, [7, null]],
  ['ignores SIGTERM is killed', '', 50, [null, 'SIGKILL']],
])('a process that %s', async (_, onTerm, graceMs, ending) => {
  const groups = new ProcessGroups();
  const script = `trap '${onTerm}' TERM; echo ready; while :; do sleep 0.05; done`;
  const child = groups.start(() => spawn('sh', ['-c', script], OWN_GROUP));
  const exited = once(child, 'exit');
  await once(child.stdout, 'data');
  await groups.stop(child.pid, graceMs);
  expect(await exited).toEqual(ending);
});
