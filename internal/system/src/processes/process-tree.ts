import { readdirSync } from 'node:fs';
import { type ProcessStat, processStat } from './process-stat.ts';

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

/** Whether nothing but zombies is left of these groups. They still take signals. */
export function onlyZombiesIn(groups: readonly number[]): boolean {
  const members = listProcesses().filter(({ group }) => groups.includes(group));
  return members.length > 0 && members.every(({ zombie }) => zombie);
}

function listProcesses(): ProcessStat[] {
  try {
    // Small containers have no `ps`.
    return (process.platform === 'linux' ? fromProc() : fromPs()).filter(({ group }) => group > 0);
  } catch {
    return [];
  }
}

function fromProc(): ProcessStat[] {
  return readdirSync('/proc').flatMap((name) => (/^\d+$/.test(name) && processStat(Number(name))) || []);
}

function fromPs(): ProcessStat[] {
  const { execFileSync } = process.getBuiltinModule('node:child_process');
  const table = execFileSync('/bin/ps', ['-A', '-o', 'pid=,ppid=,pgid=,stat='], { encoding: 'utf8' });
  return [...table.matchAll(/(\d+) +(\d+) +(\d+) +(\S)/g)].map(([, pid, parent, group, state]) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
    zombie: state === 'Z',
  }));
}
