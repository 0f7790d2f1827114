import { spawnSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';

/**
 * Runs turbo at the workspace's root, without telemetry, and ends the process if it fails.
 * Its output goes to stderr, which keeps stdout for the program that is being built.
 * @param {string[]} args
 * @param {{ quiet?: boolean }} [options] `quiet` shows the output only on failure.
 * @returns {void}
 */
export function runTurbo(args, { quiet = false } = {}) {
  const turbo = createRequire(import.meta.url).resolve('turbo/bin/turbo');
  const { status, stdout, stderr } = spawnSync(process.execPath, [turbo, ...args], {
    cwd: fileURLToPath(new URL('..', import.meta.url)),
    env: { ...process.env, TURBO_TELEMETRY_DISABLED: '1' },
    stdio: quiet ? ['ignore', 'pipe', 'pipe'] : ['ignore', 2, 2],
    encoding: 'utf8',
  });
  if (status === 0) return;
  if (quiet) process.stderr.write(`${stdout}${stderr}`);
  process.exit(status ?? 1);
}
