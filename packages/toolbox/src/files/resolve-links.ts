import { readlink, realpath } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';

const MAX_LINKS = 40;

/** Where an absolute path really leads. Unlike `realpath`, it follows dangling links and takes paths that don't exist yet. */
export function resolveLinks(path: string): Promise<string> {
  let links = 0;

  async function follow(step: string): Promise<string> {
    const real = await realpath(step).catch(() => undefined);
    if (real !== undefined || dirname(step) === step) return real ?? step;
    const parent = await follow(dirname(step));
    const entry = join(parent, basename(step));
    const target = await readlink(entry).catch(() => undefined);
    if (target === undefined) return entry;
    if (++links > MAX_LINKS) throw new Error(`${path} leads through a loop of links.`);
    // Not `join`: a `..` in the target counts from where the links before it lead.
    return follow(isAbsolute(target) ? target : parent + sep + target);
  }

  return follow(path);
}

/** True for the folder itself and for anything under it. */
export function isInside(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route !== '..' && !route.startsWith(`..${sep}`) && !isAbsolute(route);
}

/** A path as models and rules see it: with forward slashes, and relative when it is inside the folder. */
export function displayPath(folder: string, path: string): string {
  return (isInside(folder, path) ? relative(folder, path) || '.' : path).replaceAll(sep, '/');
}
