import { workspace } from '../workspace.ts';

/** Any provider's key may be named by a graph or a compatible server, so the rule goes by the form of the name. */
const KEY_NAME = /(^|_)API_?KEY$|^(OPENAI|ANTHROPIC)_\w*(KEY|TOKEN|SECRET|HEADERS)$|^HF_TOKEN$/i;

/** Local servers take stand-ins such as `ollama` for a key, and those turn up in harmless text too. */
const SHORTEST_REAL_KEY = 16;

/** The environment for a child process: no API key, under its own name or inside another variable. */
export function childEnvironment(extra: Record<string, string> = {}): Record<string, string> {
  const keys = realKeys();
  const kept = Object.entries(workspace().env).filter(
    ([name, value]) =>
      value !== undefined && !KEY_NAME.test(name) && !keys.some((key) => value.includes(key)),
  );
  return { ...(Object.fromEntries(kept) as Record<string, string>), ...extra };
}

/** A command can still come across a key, in a `.env` file for instance. The model and the records don't get it. */
export function withoutKeys(output: string): string {
  return realKeys().reduce((text, key) => text.replaceAll(key, '[API key removed]'), output);
}

function realKeys(): string[] {
  return Object.entries(workspace().env).flatMap(([name, value = '']) =>
    KEY_NAME.test(name) && value.length >= SHORTEST_REAL_KEY ? [value] : [],
  );
}
