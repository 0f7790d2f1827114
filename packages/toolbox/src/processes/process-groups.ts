import { groupsUnder } from './process-tree.ts';
import { type Reaper, startReaper } from './reaper.ts';

const WINDOWS = process.platform === 'win32';

/** How long a process has to clean up, such as git's lock files, before it is killed. */
const GRACE_MS = 500;
const POLL_MS = 20;
const SWEEP_MS = 1000;

/** The process groups that one toolbox started. None outlives the toolbox or this process. */
export class ProcessGroups {
  readonly #groups = new Set<number>();
  #watch: { reaper: Reaper | undefined; sweep: NodeJS.Timeout } | undefined;

  /** Takes charge of a process that leads a group of its own, for as long as the group has members. */
  add(leader: number): void {
    if (!this.#watch) {
      // Ids are reused, so a group that has ended must be forgotten before its id can mean another.
      const sweep = setInterval(() => this.#sweep(), SWEEP_MS).unref();
      this.#watch = { reaper: WINDOWS ? undefined : startReaper(), sweep };
      process.on('exit', this.#killAll);
    }
    this.#groups.add(leader);
    this.#watch.reaper?.watch(this.#groups);
  }

  /** Ends a group and whatever it started: politely, then by force. */
  async stop(leader: number): Promise<void> {
    if (!this.#groups.has(leader)) return;
    const groups = WINDOWS ? [leader] : groupsUnder(leader);
    for (const group of groups) {
      this.add(group);
      // An interactive shell ignores SIGTERM.
      if (signal(group, 'SIGTERM')) signal(group, 'SIGHUP');
    }
    for (let waited = 0; waited < GRACE_MS && groups.some(isAlive); waited += POLL_MS) {
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
    for (const group of groups) {
      if (this.#groups.delete(group) && isAlive(group)) signal(group, 'SIGKILL');
    }
    this.#sweep();
  }

  async stopAll(): Promise<void> {
    this.#sweep();
    await Promise.all([...this.#groups].map((leader) => this.stop(leader)));
  }

  #sweep(): void {
    for (const group of [...this.#groups].filter((group) => !isAlive(group))) {
      // Jobs that it left in groups of their own are still in its session, which Linux shows.
      if (process.platform === 'linux') for (const job of groupsUnder(group)) this.#groups.add(job);
      this.#groups.delete(group);
    }
    this.#watch?.reaper?.watch(this.#groups);
    if (this.#groups.size || !this.#watch) return;
    clearInterval(this.#watch.sweep);
    this.#watch.reaper?.dismiss();
    this.#watch = undefined;
    process.off('exit', this.#killAll);
  }

  readonly #killAll = (): void => {
    this.#sweep();
    const alive = [...this.#groups];
    for (const group of WINDOWS ? alive : alive.flatMap(groupsUnder)) signal(group, 'SIGKILL');
    this.#watch?.reaper?.dismiss();
  };
}

/** A terminal's process makes its group only after it has started, so the leader alone counts too. */
function isAlive(group: number): boolean {
  return (!WINDOWS && send(-group, 0)) || send(group, 0);
}

function signal(group: number, name: NodeJS.Signals): boolean {
  if (!WINDOWS) return send(-group, name) || send(group, name);
  const taskkill = `${process.env.SystemRoot ?? 'C:\\Windows'}\\System32\\taskkill.exe`;
  const { spawnSync } = process.getBuiltinModule('node:child_process');
  spawnSync(taskkill, ['/pid', String(group), '/t', '/f'], { windowsHide: true });
  return false;
}

function send(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}
