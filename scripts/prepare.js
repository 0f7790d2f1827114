// npm runs this in its own clone when it installs from a git URL, and then packs the root's `files`.
// pnpm runs it after every install, where there is nothing to do.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { runTurbo } from './run-turbo.js';
import { ROOT } from './workspace.js';

const { npm_config_user_agent: userAgent, npm_execpath: npm = '' } = process.env;

if (userAgent?.startsWith('npm/') && npm.endsWith('npm-cli.js')) {
  // npm hands its own flags down as variables. The build needs the whole workspace, here, whatever they say.
  for (const name of Object.keys(process.env))
    if (/^npm_config_(global|location|prefix|omit|force|package|call)$/i.test(name)) delete process.env[name];

  if (!existsSync(join(ROOT, 'node_modules/.pnpm'))) installWorkspace();
  runTurbo(['run', 'build', '--filter=@toolspan/agent']);
}

/** npm has installed the root's dependencies at most, and pnpm cannot build on them. */
function installWorkspace() {
  rmSync(join(ROOT, 'node_modules'), { recursive: true, force: true });
  const { packageManager } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  const install = ['install', '--frozen-lockfile', '--prod=false', '--ignore-scripts'];
  const { status } = spawnSync(process.execPath, [npm, 'exec', '--yes', '--', packageManager, ...install], {
    cwd: ROOT,
    stdio: ['ignore', 2, 2],
  });
  if (status !== 0) process.exit(status ?? 1);
}
