// npm runs this in its own clone when it installs from a git URL, and then packs the root's `files`.
// pnpm runs it after every install, where there is nothing to do.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { runTurbo } from './run-turbo.js';
import { ROOT } from './workspace.js';

if (process.env.npm_config_user_agent?.startsWith('npm/')) {
  // npm hands its own flags down as variables. The build needs the whole workspace, whatever they say.
  for (const name of Object.keys(process.env))
    if (/^npm_config_(user_agent|global|location|prefix|omit|force)$/i.test(name)) delete process.env[name];

  const pnpm = join(ROOT, 'node_modules/pnpm/bin/pnpm.cjs');
  const flags = ['--frozen-lockfile', '--prod=false', '--ignore-scripts', '--config.confirmModulesPurge=false'];
  const { status } = spawnSync(process.execPath, [pnpm, 'install', ...flags], {
    cwd: ROOT,
    stdio: ['ignore', 2, 2],
  });
  if (status !== 0) process.exit(status ?? 1);
  runTurbo(['run', 'build', '--filter=@toolspan/agent']);
}
