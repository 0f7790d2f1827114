// Runs the Python host's own tests, which need only the standard library.
import { spawnSync } from 'node:child_process';

const python = process.env.TOOLSPAN_PYTHON || (process.platform === 'win32' ? 'py' : 'python3');
const { status, error } = spawnSync(python, ['-m', 'unittest'], {
  cwd: new URL('../packages/loaders/python', import.meta.url),
  stdio: 'inherit',
});
if (error)
  console.error(`Cannot run "${python}". Install Python 3.9 or later, or set TOOLSPAN_PYTHON to it.`);
process.exit(status ?? 1);
