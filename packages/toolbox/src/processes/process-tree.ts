import { readdirSync, readFileSync } from 'node:fs';

interface Process {
  pid: number;
  parent: number;
  group: number;
  session?: number;
}

/** The groups of a leader and of all that it started. A shell's jobs and `timeout` make groups of their own. */
export function groupsUnder(leader: number): number[] {
  const processes = listProcesses();
  // A child is in our own group for an instant after it is forked. That group must never be signalled.
  const ours = processes.find(({ pid }) => pid === process.pid)?.group;
  const members = new Set([leader]);
  const groups = new Set([leader]);
  for (let known = 0; known < members.size; ) {
    known = members.size;
    for (const { pid, parent, group, session } of processes) {
      if (!members.has(parent) && !groups.has(group) && session !== leader) continue;
      members.add(pid);
      if (group !== ours) groups.add(group);
    }
  }
  return [...groups];
}

function listProcesses(): Process[] {
  try {
    return process.platform === 'linux' ? fromProc() : fromPs();
  } catch {
    return [];
  }
}

/** Small containers have no `ps`. */
function fromProc(): Process[] {
  return readdirSync('/proc').flatMap((name) => {
    try {
      const stat = /^\d+$/.test(name) ? readFileSync(`/proc/${name}/stat`, 'latin1') : '';
      const [, , parent, group, session] = stat.slice(stat.lastIndexOf(')')).split(' ').map(Number);
      return parent !== undefined && group ? [{ pid: Number(name), parent, group, session }] : [];
    } catch {
      return [];
    }
  });
}

function fromPs(): Process[] {
  const { execFileSync } = process.getBuiltinModule('node:child_process');
  const table = execFileSync('/bin/ps', ['-A', '-o', 'pid=,ppid=,pgid='], { encoding: 'utf8' });
  return table.split('\n').flatMap((row) => {
    const [pid, parent, group] = row.trim().split(/\s+/).map(Number);
    return pid && parent && group ? [{ pid, parent, group }] : [];
  });
}
