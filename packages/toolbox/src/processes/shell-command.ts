import { findProgram } from 'toolspan-system/programs';
import { workspace } from '../workspace.ts';

const WINDOWS = process.platform === 'win32';

/** A program to start, and its arguments. */
export interface Command {
  program: string;
  args: string[];
  /** The arguments are quoted already, as cmd.exe wants them. */
  verbatim?: boolean;
}

/** Never the user's login shell: commands are read for approval by the rules of sh. */
export function shellCommand(line: string): Command {
  if (!WINDOWS) {
    const bash = findProgram('bash', workspace().env);
    // Where bash takes itself for a remote shell, as under ssh, it reads ~/.bashrc, and keys are often set there.
    return { program: bash ?? '/bin/sh', args: [...(bash ? ['--norc'] : []), '-c', '--', line] };
  }
  return { program: process.env.ComSpec ?? 'cmd.exe', args: ['/d', '/s', '/c', `"${line}"`], verbatim: true };
}
