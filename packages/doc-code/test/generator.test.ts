import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { generateSpecs } from '@toolspan/doc-code';
import { expect, test } from 'vitest';
import { type Folder, folderWith } from './folder.ts';
import { expectSameAsLoaded, sampleProject } from './sample-project.ts';

const require = createRequire(import.meta.url);
const BIN = fileURLToPath(new URL('../bin/toolspan-doc-code.js', import.meta.url));
const run = (folder: Folder, ...args: string[]) =>
  spawnSync(process.execPath, args, { cwd: folder.path(), encoding: 'utf8' });

test('a project that only runs tsc gets the same tools as from the loader, and --check notices a change', async () => {
  const folder = sampleProject();
  expect(run(folder, BIN)).toMatchObject({
    status: 0,
    stderr: 'src/tools.generated.ts: find_parcels, add, shout\n',
  });
  expect(run(folder, require.resolve('typescript/bin/tsc'), '--declaration')).toMatchObject({
    stdout: '',
    status: 0,
  });
  await expectSameAsLoaded(folder, require(folder.path('out/tools.generated.js')).tools);

  expect(run(folder, BIN, '--check').status).toBe(0);
  folder.write({ 'src/query.ts': 'export interface Query { depot: string; since?: Date; more: 1 }' });
  expect(run(folder, BIN, '--check')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('out of date'),
  });
}, 240_000);

test('it does not write over a file of the user', () => {
  const folder = folderWith({ 'mine.ts': 'export const mine = 1;' });
  expect(run(folder, BIN, 'mine.ts', '--out', 'mine.ts')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('left alone'),
  });
  expect(readFileSync(folder.path('mine.ts'), 'utf8')).toBe('export const mine = 1;');
});

test('an imported prompt is imported from its own file, and what is not exported is an error', () => {
  const folder = folderWith({
    'tools/a.ts': `import { P as Renamed } from './prompt'; const LOCAL = {};
      /** @doc-code-tool @prompt Renamed */ function good() {} export { good as better };
      /** @doc-code-tool */ function hidden() {}
      /** @doc-code-tool @prompt LOCAL */ export function local() {}`,
    'tools/prompt.ts': 'export const P = {};',
  });
  const { code, toolNames, errors } = generateSpecs({
    files: [folder.path('tools/a.ts')],
    out: folder.path('out.ts'),
  });
  expect(toolNames).toEqual(['good']);
  expect(code).toMatch(
    /import \* as m1 from "\.\/tools\/prompt\.js";.*return m1\.P\b.*tools = \[m2\.better\]/s,
  );
  expect(errors).toEqual([
    expect.stringContaining('a.ts:3: hidden: it is not exported'),
    expect.stringContaining('a.ts:4: local: "LOCAL" is not exported'),
  ]);
});
