// npm runs this in its own clone when it installs from a git URL, and then packs the root's `files`.
// pnpm runs it after every install, where there is nothing to do.
import { spawnSync } from 'node:child_process';
import { existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { runTurbo } from './run-turbo.js';
import { ROOT } from './workspace.js';

if (process.env.npm_config_user_agent?.startsWith('npm/')) {
  // npm hands its own flags down as variables. The build needs the whole workspace, whatever they say.
  for (const name of Object.keys(process.env))
    if (/^npm_config_(user_agent|global|location|prefix|omit|force)$/i.test(name)) delete process.env[name];

  if (!existsSync(join(ROOT, 'node_modules/.pnpm'))) installWorkspace();
  runTurbo(['run', 'build', '--filter=@toolspan/agent']);
}

/** npm has installed only the root's dependencies. pnpm is one of them, and replaces them all. */
function installWorkspace() {
  const aside = join(ROOT, '.npm-modules');
  renameSync(join(ROOT, 'node_modules'), aside);
  const flags = ['--frozen-lockfile', '--prod=false', '--ignore-scripts'];
  const { status } = spawnSync(process.execPath, [join(aside, 'pnpm/bin/pnpm.cjs'), 'install', ...flags], {
    cwd: ROOT,
    stdio: ['ignore', 2, 2],
  });
  rmSync(aside, { recursive: true, force: true });
  if (status !== 0) process.exit(status ?? 1);
}
