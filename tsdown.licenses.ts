import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Rolldown } from 'tsdown';

const FILE_NAME = 'THIRD-PARTY-NOTICES.txt';
const SEPARATOR = `\n${'-'.repeat(30)} next package ${'-'.repeat(30)}\n\n`;
const PACKAGE_FOLDER = /^[^\0]*[\\/]node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/;

/** Writes the licence of every outside package that has code in a bundle, as those licences ask. */
export function licenseNotices(): Rolldown.Plugin {
  return {
    name: 'license-notices',
    generateBundle(_, bundle) {
      const modules = Object.values(bundle).flatMap((file) => (file.type === 'chunk' ? file.moduleIds : []));
      const folders = new Set(modules.flatMap((id) => PACKAGE_FOLDER.exec(id)?.[0] ?? []));
      // A workspace package brings along what it has bundled itself.
      const inherited = [...new Set(modules.map((id) => join(dirname(id), FILE_NAME)))]
        .filter((file) => existsSync(file))
        .flatMap((file) => readFileSync(file, 'utf8').split(SEPARATOR));
      const notices = [...new Set([...[...folders].map(noticeOf), ...inherited])].sort();
      if (notices.length)
        this.emitFile({ type: 'asset', fileName: FILE_NAME, source: notices.join(SEPARATOR) });
    },
  };
}

function noticeOf(folder: string): string {
  const read = (file: string): string => readFileSync(join(folder, file), 'utf8').trim();
  const { name, version, license } = JSON.parse(read('package.json'));
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && /^(licen[cs]e|notice|copying)/i.test(entry.name))
    .map((entry) => read(entry.name));
  return `${[`${name} ${version} (${license})`, ...texts].join('\n\n')}\n`;
}
