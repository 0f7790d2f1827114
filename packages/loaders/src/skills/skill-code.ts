import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Skill, ToolSource } from '@toolspan/tools-generics';
import { displayPath, isInside } from 'toolspan-system/paths';
import type { LoadOptions } from '../load-options.ts';
import { findToolsPython } from '../python/find-python.ts';
import { loadPytool } from '../python/load-pytool.ts';
import { loadTools } from '../tool-folder/load-tools.ts';

/** The skill's `pytool.py` and `tools` folder, as far as it has them now. */
export function codeOf(skill: Pick<Skill, 'folder'>): string[] {
  return ['pytool.py', 'tools'].map((name) => join(skill.folder, name)).filter((path) => existsSync(path));
}

export function loadCode(path: string, options: LoadOptions): Promise<ToolSource> {
  const label = displayPath(resolve(options.cwd ?? ''), path);
  const own = { ...options, python: pythonFor(dirname(path), options) };
  return basename(path) === 'tools' ? loadTools(label, own) : loadPytool(label, own);
}

/**
 * A skill from outside the project does not use the project's virtual environment. The model can start such
 * a skill in any folder, and a cloned repository could have put any program there.
 */
export function pythonFor(folder: string, { python, cwd = '.' }: LoadOptions): string {
  const project = realpathSync.native(cwd);
  return python || findToolsPython(isInside(project, folder) ? project : folder, folder);
}
