import { homedir } from 'node:os';
import { basename, sep } from 'node:path';

export interface Variables {
  env: Readonly<Record<string, string | undefined>>;
  workspaceFolder: string;
  input(id: string): Promise<string | undefined>;
  /** The text of a file that `{file:PATH}` names. Rejects if it can't be read. */
  file(path: string): Promise<string>;
}

const REFERENCE = /\$\{((?:[^{}]|\{[^{}]*\})*)\}|\{((?:env|file):[^\s{}][^{}]*)\}/g;

/**
 * Fills in the variables of every host's dialect. Values that are put in stay text.
 * A variable with no value is added to `missing`, so that one message can name them all.
 */
export async function expandVariables(
  text: string,
  variables: Variables,
  missing: Set<string>,
): Promise<string> {
  let expanded = '';
  let end = 0;
  for (const match of text.matchAll(REFERENCE)) {
    const value = await lookUp(match[1] ?? match[2] ?? '', variables, missing);
    expanded += text.slice(end, match.index) + (value ?? match[0]);
    end = match.index + match[0].length;
  }
  return expanded + text.slice(end);
}

async function lookUp(
  reference: string,
  variables: Variables,
  missing: Set<string>,
): Promise<string | undefined> {
  const { env, workspaceFolder } = variables;
  if (reference === 'workspaceFolder' || reference === 'workspaceRoot') return workspaceFolder;
  if (reference === 'workspaceFolderBasename') return basename(workspaceFolder);
  if (reference === 'CLAUDE_PROJECT_DIR') return env[reference] || workspaceFolder;
  if (reference.startsWith('file:')) return variables.file(reference.slice('file:'.length));
  if (reference === 'userHome') return homedir();
  if (reference === 'pathSeparator' || reference === '/') return sep;
  if (reference.startsWith('input:')) {
    const answer = await variables.input(reference.slice('input:'.length));
    if (answer === undefined) missing.add(reference);
    return answer;
  }
  const [, name, fallback] = /^(?:env:)?([A-Za-z_]\w*)(?::-(.*))?$/s.exec(reference) ?? [];
  // Anything else, such as `${1%.*}` in a shell script, is not ours to read.
  if (!name) return undefined;
  const value = typeof env[name] === 'string' ? env[name] : undefined;
  if (fallback !== undefined) return value || expandVariables(fallback, variables, missing);
  if (value === undefined) missing.add(name);
  return value;
}
