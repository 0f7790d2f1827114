import { readlink, realpath } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, sep } from 'node:path';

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
