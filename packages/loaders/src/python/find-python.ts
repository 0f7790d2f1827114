import { dirname } from 'node:path';
import { findPython } from 'toolspan-system/programs';

/** The interpreter for the tools in a folder. Where there is none, starting `python3` gives the message. */
export function findToolsPython(cwd: string, toolsFolder: string): string {
  return findPython([toolsFolder, dirname(toolsFolder), cwd], process.env) ?? 'python3';
}
