import { existsSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';

const WINDOWS = process.platform === 'win32';
const IN_ENVIRONMENT = WINDOWS ? 'Scripts/python.exe' : 'bin/python';

/** `TOOLSPAN_PYTHON`, else the active virtual environment, else the project's, else the system's Python. */
export function findPython(cwd: string, toolsFolder: string): string {
  const { TOOLSPAN_PYTHON, VIRTUAL_ENV, PATH = '' } = process.env;
  if (TOOLSPAN_PYTHON) return TOOLSPAN_PYTHON;
  const ofProject = [toolsFolder, dirname(toolsFolder), cwd].flatMap((folder) => [
    join(folder, '.venv'),
    join(folder, 'venv'),
  ]);
  const inEnvironment = [...(VIRTUAL_ENV ? [VIRTUAL_ENV] : []), ...ofProject]
    .map((environment) => join(environment, IN_ENVIRONMENT))
    .find((file) => existsSync(file));
  if (inEnvironment) return inEnvironment;
  if (!WINDOWS) return 'python3';
  // On Windows, `python` and `python3` in WindowsApps may only open the Store.
  const onPath = PATH.split(delimiter)
    .filter((folder) => folder && !folder.includes('WindowsApps'))
    .flatMap((folder) => [join(folder, 'python.exe'), join(folder, 'py.exe')]);
  return onPath.find((file) => existsSync(file)) ?? 'python';
}
