// Libraries such as execa and tree-kill clean up from inside this process, which SIGKILL never lets them do.
import { groupsUnder, onlyZombiesIn } from './process-tree.ts';
import { type Reaper, startReaper } from './reaper.ts';

const WINDOWS = process.platform === 'win32';

/** How long a process has to clean up, such as git's lock files, before it is killed. */
const GRACE_MS = 500;
const POLL_MS = 20;
const SWEEP_MS = 1000;

/** Options for `spawn`. A group of its own lets one signal reach all that a child starts, and keeps Ctrl-C away. */
export const OWN_GROUP: { detached: boolean; windowsHide: true } = { detached: !WINDOWS, windowsHide: true };

/** Process groups that never outlive this process, however it ends, and never keep it from ending. */
export class ProcessGroups {
  readonly #groups = new Set<number>();
  #watch: { reaper: Reaper | undefined; sweep: NodeJS.Timeout } | undefined;

  /** Takes charge of what `spawn` starts, which must lead a group of its own, for as long as the group has members. */
  start<Child extends { pid?: number | undefined }>(spawn: () => Child): Child {
    // The reaper comes first: it takes a while to start, and this process may be killed meanwhile.
    if (!this.#watch) {
      // Ids are reused, so a group that has ended must be forgotten before its id can mean another.
      const sweep = setInterval(() => this.#sweep(), SWEEP_MS).unref();
      this.#watch = { reaper: startReaper(), sweep };
      process.on('exit', this.#onExit);
    }
    const child = spawn();
    if (child.pid !== undefined) this.#add(child.pid);
    return child;
  }

  /** Ends a group and whatever it started: by SIGTERM, and after `graceMs` by force. */
  async stop(leader: number, graceMs: number = GRACE_MS): Promise<void> {
    if (!this.#groups.has(leader)) return;
    const groups = WINDOWS ? [leader] : groupsUnder(leader);
    for (const group of groups) {
      this.#add(group);
      signal(group, 'SIGTERM');
    }
    const deadline = performance.now() + graceMs;
    while (performance.now() < deadline && groups.some(isAlive)) {
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      if (process.platform === 'linux' && groups.some(isAlive) && onlyZombiesIn(groups)) break;
    }
    for (const group of groups) if (this.#groups.delete(group)) killGroup(group);
    this.#sweep();
  }

  async stopAll(): Promise<void> {
    this.#sweep();
    await Promise.all([...this.#groups].map((leader) => this.stop(leader)));
  }

  #add(group: number): void {
    this.#groups.add(group);
    this.#watch?.reaper?.watch(this.#groups);
  }

  #sweep(): void {
    const ended = [...this.#groups].filter((group) => !isAlive(group));
    for (const group of ended) {
      // Jobs that it left in groups of their own are still in its session, which Linux shows.
      if (process.platform === 'linux') for (const job of groupsUnder(group)) this.#groups.add(job);
      this.#groups.delete(group);
    }
    this.#watch?.reaper?.watch(this.#groups);
    if (this.#groups.size || !this.#watch) return;
    clearInterval(this.#watch.sweep);
    this.#watch.reaper?.dismiss();
    this.#watch = undefined;
    process.off('exit', this.#onExit);
  }

  /** There is no time left to wait, so the reaper gives the groups their grace. */
  readonly #onExit = (): void => {
    const groups = WINDOWS ? [...this.#groups] : [...this.#groups].flatMap(groupsUnder);
    if (this.#watch?.reaper) this.#watch.reaper.watch(groups);
    else groups.forEach(killGroup);
  };
}

/** Kills a group at once, if anything is left of it. */
export function killGroup(leader: number): void {
  signal(leader, 'SIGKILL');
}

function isAlive(group: number): boolean {
  return signal(group, 0);
}

function signal(group: number, name: NodeJS.Signals | 0): boolean {
  // A terminal's process makes its group only after it has started, so the leader alone counts too.
  if (!WINDOWS) return send(-group, name) || send(group, name);
  const alive = send(group, 0);
  if (alive && name) {
    const taskkill = `${process.env.SystemRoot ?? 'C:\\Windows'}\\System32\\taskkill.exe`;
    const { spawnSync } = process.getBuiltinModule('node:child_process');
    spawnSync(taskkill, ['/pid', String(group), '/t', '/f'], { windowsHide: true });
  }
  return alive;
}

function send(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}
