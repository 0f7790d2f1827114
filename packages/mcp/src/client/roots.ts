import { resolve } from 'node:path';
import { isFolder } from 'toolspan-system/paths';
import type { McpServerEntry } from '../config/server-config.ts';
import { splitCommand } from '../config/split-command.ts';

/**
 * The folders that a server is told to work in. The filesystem server lets roots replace the folders on its
 * command line, so a command that ends with folders gets those, and never a folder that the user did not name.
 */
export function rootsOf(entry: McpServerEntry, cwd: string): readonly string[] {
  if (entry.roots) return entry.roots.map((root) => resolve(cwd, root));
  if (entry.url !== undefined) return [cwd];
  const args = entry.args ?? [];
  const words = args.at(-2) === '-c' ? wordsOf(args.at(-1) ?? '') : args;
  const paths = words.map((word) => word && resolve(cwd, entry.cwd ?? '', word));
  const folders = paths.slice(paths.findLastIndex((path) => !isFolder(path)) + 1);
  return folders.length ? folders : [cwd];
}

function wordsOf(script: string): string[] {
  try {
    return splitCommand(script).words;
  } catch {
    return [];
  }
}
