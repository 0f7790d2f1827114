import { fileURLToPath } from 'node:url';

/**
 * The script that starts the Python host. A bundle that inlines this package must ship
 * the `python` folder beside the folder that holds its JavaScript, as this package does.
 */
export function hostScript(): string {
  return fileURLToPath(new URL('../python/start-host.py', import.meta.url));
}
