type Environment = Readonly<Record<string, string | undefined>>;

/** The names of the keys to the user's models. For a child that may need the key of some other service. */
export const MODEL_KEYS: RegExp = /^(OPENAI|AZURE_OPENAI|ANTHROPIC|TOOLSPAN)_\w*(KEY|TOKEN|SECRET|HEADERS)$/i;

/** Those, and whatever is named like an API key. For a child whose command a model wrote. */
export const ALL_KEYS: RegExp = /* @__PURE__ */ new RegExp(
  `${MODEL_KEYS.source}|(^|_)API_?KEY$|^HF_TOKEN$`,
  'i',
);

/** Local servers take stand-ins such as `ollama` for a key, and those turn up in harmless text too. */
const SHORTEST_REAL_KEY = 16;

/** The environment for a child process: no key, under its own name or inside another variable. */
export function environmentWithout(names: RegExp, env: Environment): Record<string, string> {
  const keys = realKeys(names, env);
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) =>
      value === undefined || names.test(name) || keys.some((key) => value.includes(key))
        ? []
        : [[name, value]],
    ),
  );
}

/** A child can still come across a key, in a `.env` file for instance. The model and the records don't get it. */
export function outputWithout(names: RegExp, env: Environment, output: string): string {
  return realKeys(names, env).reduce((text, key) => text.replaceAll(key, '[API key removed]'), output);
}

/** The longest first, since one may hold another. */
function realKeys(names: RegExp, env: Environment): string[] {
  return Object.entries(env)
    .flatMap(([name, value = '']) => (names.test(name) ? [value.trim()] : []))
    .filter((key) => key.length >= SHORTEST_REAL_KEY)
    .sort((a, b) => b.length - a.length);
}
