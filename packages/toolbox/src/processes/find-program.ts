import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, join, resolve } from 'node:path';
import { toolError } from '@toolspan/tools-generics';
import { workspace } from '../workspace.ts';

const WINDOWS = process.platform === 'win32';

/** A program to start, and its arguments. */
export interface Command {
  program: string;
  args: string[];
  /** The arguments are quoted already, as cmd.exe wants them. */
  verbatim?: boolean;
}

/** Looks on the PATH, and never in the working folder: a project must not stand in for `git` or `rg`. */
export function findProgram(name: string): string | undefined {
  const { env } = workspace();
  return (env.PATH ?? env.Path ?? '')
    .split(delimiter)
    .filter(isAbsolute)
    .map((folder) => join(folder, WINDOWS ? `${name}.exe` : name))
    .find(isProgram);
}

/** Never the user's login shell: commands are read for approval by the rules of sh. */
export function shellCommand(line: string): Command {
  if (!WINDOWS) {
    const bash = findProgram('bash');
    // Where bash takes itself for a remote shell, as under ssh, it reads ~/.bashrc, and keys are often set there.
    return { program: bash ?? '/bin/sh', args: [...(bash ? ['--norc'] : []), '-c', '--', line] };
  }
  return { program: process.env.ComSpec ?? 'cmd.exe', args: ['/d', '/s', '/c', `"${line}"`], verbatim: true };
}

/** `TOOLSPAN_PYTHON`, else the active or the project's virtual environment, else the one on the PATH. */
export function findPython(): string {
  const { env, cwd } = workspace();
  if (env.TOOLSPAN_PYTHON) return env.TOOLSPAN_PYTHON;
  const inEnvironments = [env.VIRTUAL_ENV, '.venv', 'venv'].flatMap((folder) =>
    folder ? [resolve(cwd, folder, WINDOWS ? 'Scripts/python.exe' : 'bin/python')] : [],
  );
  const found =
    inEnvironments.find(isProgram) ?? findProgram(WINDOWS ? 'py' : 'python3') ?? findProgram('python');
  if (!found) throw toolError('Python was not found. Install it, or set TOOLSPAN_PYTHON.', 'unavailable');
  return found;
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
