import { homedir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';

export type Environment = Readonly<Record<string, string | undefined>>;

/** Where toolspan keeps its state. Nothing here exists until something is written to it. */
export interface StatePaths {
  /** The user's settings file. */
  settings: string;
  /** A folder with one file for each trusted folder. */
  trust: string;
  conversations: string;
  cache: string;
  models: string;
  /** A folder for the tokens of MCP servers. */
  auth: string;
  /** A folder for results that were too long to show to the model. */
  results: string;
  /** The file of lines typed in the chat. */
  history: string;
}

/** The state paths under `TOOLSPAN_HOME`, or else in the platform's usual folders. */
export function statePaths(env: Environment = process.env, platform: string = process.platform): StatePaths {
  const { config, state, cache } = baseFolders(env, platform);
  return {
    settings: join(config, 'settings.json'),
    trust: join(state, 'trust'),
    conversations: join(state, 'conversations'),
    cache: join(cache, 'cache'),
    models: join(cache, 'models'),
    auth: join(state, 'auth'),
    results: join(cache, 'results'),
    history: join(state, 'history'),
  };
}

export function homeFolder(env: Environment, platform: string = process.platform): string {
  return (platform === 'win32' ? env.USERPROFILE : env.HOME) || homedir();
}

/** Reads a leading `~` as the home folder. No shell does that for a path in a file or in another program's config. */
export function expandHome(path: string, env: Environment): string {
  return path.replace(/^~(?=$|[\\/])/, () => homeFolder(env));
}

function baseFolders(env: Environment, platform: string): { config: string; state: string; cache: string } {
  if (env.TOOLSPAN_HOME) {
    const folder = resolve(expandHome(env.TOOLSPAN_HOME, env));
    return { config: folder, state: folder, cache: folder };
  }
  const home = homeFolder(env, platform);
  // A relative value would let the working folder supply the user's settings and its own trust.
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
