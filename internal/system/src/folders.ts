import { isAbsolute, join, resolve } from 'node:path';

type Environment = Readonly<Record<string, string | undefined>>;

/** Where toolspan keeps its files: all in `TOOLSPAN_HOME`, or else in the platform's usual folders. */
export function stateFolders(
  env: Environment = process.env,
  platform: string = process.platform,
): { config: string; state: string; cache: string } {
  if (env.TOOLSPAN_HOME) {
    const folder = resolve(expandHome(env.TOOLSPAN_HOME, env));
    return { config: folder, state: folder, cache: folder };
  }
  const home = homeFolder(env, platform);
  // A relative value would let the working folder supply settings, trust and cached code.
  const under = (variable: string | undefined, usual: string): string =>
    join(variable && isAbsolute(variable) ? variable : join(home, usual), 'toolspan');

  if (platform === 'win32') {
    const local = under(env.LOCALAPPDATA, 'AppData/Local');
    return { config: under(env.APPDATA, 'AppData/Roaming'), state: local, cache: local };
  }
  const mac = platform === 'darwin';
  return {
    config: under(env.XDG_CONFIG_HOME, mac ? 'Library/Application Support' : '.config'),
    state: under(env.XDG_STATE_HOME, mac ? 'Library/Application Support' : '.local/state'),
    cache: under(env.XDG_CACHE_HOME, mac ? 'Library/Caches' : '.cache'),
  };
}

export function homeFolder(env: Environment, platform: string = process.platform): string {
  return (platform === 'win32' ? env.USERPROFILE : env.HOME) || process.getBuiltinModule('node:os').homedir();
}

/** Reads a leading `~` as the home folder. No shell does that for a path in a file or in another program's config. */
export function expandHome(path: string, env: Environment): string {
  return path.replace(/^~(?=$|[\\/])/, () => homeFolder(env));
}
