import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, join, resolve } from 'node:path';

type Environment = Readonly<Record<string, string | undefined>>;

const WINDOWS = process.platform === 'win32';

/** Looks on the PATH, and never in the working folder: a project must not stand in for `git` or `rg`. */
export function findProgram(name: string, env: Environment): string | undefined {
  return (
    (env.PATH ?? env.Path ?? '')
      .split(delimiter)
      // The `python` in WindowsApps may only open the Store.
      .filter((folder) => isAbsolute(folder) && !folder.includes('WindowsApps'))
      .map((folder) => join(folder, WINDOWS ? `${name}.exe` : name))
      .find(isProgram)
  );
}

/** `TOOLSPAN_PYTHON`, else the active virtual environment, else one in these folders, else the Python on the PATH. */
export function findPython(folders: readonly string[], env: Environment): string | undefined {
  if (env.TOOLSPAN_PYTHON) return env.TOOLSPAN_PYTHON;
  const environments = [
    env.VIRTUAL_ENV,
    ...folders.flatMap((folder) => [join(folder, '.venv'), join(folder, 'venv')]),
  ];
  return (
    environments
      .flatMap((folder) => (folder ? resolve(folder, WINDOWS ? 'Scripts/python.exe' : 'bin/python') : []))
      .find(isProgram) ??
    findProgram(WINDOWS ? 'python' : 'python3', env) ??
    findProgram(WINDOWS ? 'py' : 'python', env)
  );
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
