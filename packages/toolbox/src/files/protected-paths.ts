import { readdir } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import { isInside } from 'toolspan-system/paths';
import { workspace } from '../workspace.ts';
import type { Place } from './locate.ts';
import { resolveLinks } from './resolve-links.ts';

/** Protected at any depth, since a folder below this one may be a project too. */
const NAMES = ['.agents', '.claude', '.toolspan', '.mcp.json', 'mcp.json', '.git'];

/** Protected in the working folder, along with whatever they link to. */
const ROOTS = ['tools', '.agents', '.claude', '.toolspan', '.mcp.json', '.git/hooks', '.git/config'];

/** These can be huge, and their links lead to packages rather than to the project's own tools. */
const NOT_SEARCHED = new Set(['node_modules', '.venv', 'venv', '.git', 'worktrees']);

/** True if a change here could change what code runs, or what is allowed. */
export async function isProtected(place: Place): Promise<boolean> {
  const { cwd, protectedPaths } = workspace();
  const root = await resolveLinks(cwd);
  const paths = [resolve(root, place.shown), place.real];
  const names = paths.flatMap((path) => fold(relative(root, path)).split(/[\\/]/));
  if (names.some((name) => NAMES.includes(name))) return true;

  const roots = [...ROOTS.map((name) => join(root, name)), ...protectedPaths];
  const guarded = [...roots, ...(await withLinkTargets(roots))];
  return guarded.some((folder) => paths.some((path) => isInside(fold(folder), fold(path))));
}

/** One spelling for the names that macOS or Windows takes for the same file: `TOOLS`, `tools.`, `a.py::$DATA`. */
function fold(path: string): string {
  return path
    .normalize('NFKC')
    .toLowerCase()
    .replace(/(?<=[^\\/]{2}):[^\\/]*$/, '')
    .replace(/(?<=[^\\/. ])[. ]+(?=$|[\\/])/g, '');
}

/** Where the paths lead, and where each link under them does: a hook or a skill is often a link into the project. */
async function withLinkTargets(paths: readonly string[]): Promise<Set<string>> {
  const targets = new Set<string>();
  const searched = new Set<string>();

  async function add(path: string): Promise<void> {
    const real = await resolveLinks(path).catch(() => path);
    targets.add(real);
    await search(real);
  }

  async function search(folder: string): Promise<void> {
    if (searched.has(folder)) return;
    searched.add(folder);
    for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
      if (NOT_SEARCHED.has(entry.name)) continue;
      if (entry.isSymbolicLink()) await add(join(folder, entry.name));
      else if (entry.isDirectory()) await search(join(folder, entry.name));
    }
  }

  await Promise.all(paths.map(add));
  return targets;
}
