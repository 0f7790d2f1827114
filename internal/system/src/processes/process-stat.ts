import { readFileSync } from 'node:fs';

export interface ProcessStat {
  pid: number;
  parent: number;
  group: number;
  session?: number;
  /** It has ended, and nobody has collected its status. In a container, perhaps nobody ever will. */
  zombie: boolean;
  /** Tells it from a later process with the same id. */
  started?: string;
}

/** What Linux says of a process. Nothing on other systems, or if it is gone. */
export function processStat(pid: number): ProcessStat | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    const [, parent = 0, group = 0, session] = fields.map(Number);
    return { pid, parent, group, session, zombie: fields[0] === 'Z', started: fields[19] };
  } catch {
    return undefined;
  }
}
