// Finds the workspace's packages and their entry points, so that no check needs a list of them.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/**
 * @typedef {{ name: string, private?: boolean, exports?: Record<string, string | { types: string }> }} Manifest
 * @typedef {{ specifier: string, types: string, internal: boolean }} EntryPoint
 * @typedef {{ name: string, folder: string, manifest: Manifest, entryPoints: EntryPoint[] }} Package
 */

export const ROOT = fileURLToPath(new URL('..', import.meta.url));

/**
 * The packages in a top-level folder, less the private ones.
 * @param {'packages' | 'apps'} parent
 * @returns {Package[]}
 */
export function packagesIn(parent) {
  return readdirSync(join(ROOT, parent))
    .sort()
    .map((name) => join(ROOT, parent, name))
    .filter((folder) => existsSync(join(folder, 'package.json')))
    .map(readPackage)
    .filter(({ manifest }) => !manifest.private);
}

/** @type {(folder: string) => Package} */
function readPackage(folder) {
  /** @type {Manifest} */
  const manifest = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const entryPoints = Object.entries(manifest.exports ?? {}).flatMap(([path, target]) =>
    typeof target === 'string'
      ? []
      : {
          specifier: manifest.name + path.slice(1),
          types: join(folder, target.types),
          internal: path.startsWith('./internal'),
        },
  );
  return { name: manifest.name, folder, manifest, entryPoints };
}
