import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { type LoadOptions, loadToolFiles } from '@toolspan/doc-code/loader';
import { ToolRegistry } from '@toolspan/tools-generics';
import { onTestFinished } from 'vitest';

export type Files = Record<string, string | Uint8Array>;

export interface Folder {
  path(name?: string): string;
  write(files: Files): void;
}

/** A folder outside the workspace, with nothing installed, that lasts as long as the test. */
export function folderWith(files: Files): Folder {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'doc-code-')));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const folder: Folder = {
    path: (name = '') => join(root, name),
    write(more) {
      for (const [name, content] of Object.entries(more)) {
        mkdirSync(dirname(folder.path(name)), { recursive: true });
        writeFileSync(folder.path(name), content);
      }
    },
  };
  folder.write(files);
  return folder;
}

/** Writes the files, and loads the named ones (by default the first) into a registry. */
export async function load(
  files: Files,
  entries = Object.keys(files).slice(0, 1),
  options: LoadOptions = {},
) {
  const folder = folderWith(files);
  const paths = entries.map((name) => folder.path(name));
  const registry = new ToolRegistry(
    await loadToolFiles(paths, { cacheDir: folder.path('.cache'), ...options }),
  );
  function tool(name: string) {
    const found = registry.getTool(name);
    if (!found) throw new Error(`No tool "${name}". Problems: ${JSON.stringify(registry.problems)}`);
    return found;
  }
  return {
    folder,
    registry,
    tool,
    call: (name: string, input: object = {}) => tool(name).execute(input),
    names: () => registry.list().map(({ name }) => name),
    problems: () => registry.problems.map(({ message }) => message.replace(folder.path(), '').slice(1)),
  };
}
