import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { publicSurface } from '../scripts/public-surface.js';
import { ROOT } from '../scripts/workspace.js';

it('exports what api/ lists, and has the help that it shows', () => {
  const folder = join(ROOT, 'api');
  const promised = readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'utf8')]);
  expect(publicSurface(), 'If the change is meant, run "pnpm api"').toEqual(Object.fromEntries(promised));
});
