import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';

/**
 * The script that starts the Python host. Throws if a bundle has inlined this package, and does not ship
 * the `python` folder beside the folder that holds its JavaScript, as this package does.
 */
export function hostScript(): string {
  // A CommonJS bundle has no `import.meta.url`.
  const script = import.meta.url && fileURLToPath(new URL('../python/start-host.py', import.meta.url));
  if (script && existsSync(script)) return script;
  const orCopy = script ? `, or copy its python folder to ${dirname(script)}` : '';
  throw new Error(
    `@toolspan/loaders was bundled without its Python files. Keep the package external${orCopy}`,
  );
}
