import { lstatSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Tool, ToolSource } from '@toolspan/tools-generics';
import { statOf } from 'toolspan-system/paths';
import type { LoadOptions } from '../load-options.ts';
import { PythonSource } from './python-source.ts';

/**
 * Loads each public function of a Python file as a tool. It runs the file, with no safeguards.
 * It never rejects for a broken file: see the source's `problems`.
 */
export async function loadPytool(file: string, options: LoadOptions = {}): Promise<ToolSource<Tool>> {
  const cwd = resolve(options.cwd ?? '');
  const path = resolve(cwd, file);
  // As in Python itself, a link imports the files beside its target.
  const files = [statOf(path) && lstatSync(path).isSymbolicLink() ? realpathSync(path) : path];
  const whenEmpty = () => 'defines no public function, so it has no tools.';
  const source = new PythonSource({ label: file, cwd, files: () => files, whenEmpty }, options);
  await source.refresh();
  return source;
}
