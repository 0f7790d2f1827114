import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { type Folder, folderWith } from './folder.ts';

const MARK = '/** @doc-code-tool */';

describe('the cache', () => {
  const loader = pathToFileURL(createRequire(import.meta.url).resolve('@toolspan/doc-code/loader'));
  const files = {
    'a.ts': `import type { In } from './in'; ${MARK} export const f = (input: In) => 1;`,
    'in.ts': 'export type In = { a: 1 };',
    'start.mjs': `import { createRequire } from 'node:module';
      import { loadToolFiles } from '${loader}';
      const [{ tools, problems }] = await loadToolFiles(['a.ts'], { cacheDir: 'cache' });
      const fields = tools[0]?.use[Symbol.for('toolspan.spec')].inputSchema.required;
      const compiled = Object.keys(createRequire(import.meta.url).cache).some((file) => /typescript\\.js$/.test(file));
      console.log(JSON.stringify({ fields, compiled, problems }));`,
  };
  const start = (folder: Folder) =>
    JSON.parse(execFileSync(process.execPath, ['start.mjs'], { cwd: folder.path(), encoding: 'utf8' }));
  const result = (field: string, compiled: boolean) => ({ fields: [field], compiled, problems: [] });

  test('spares the compiler until the content of an imported type changes', () => {
    const folder = folderWith(files);
    expect(start(folder)).toEqual(result('a', true));
    utimesSync(folder.path('a.ts'), 1, 1);
    expect(start(folder)).toEqual(result('a', false));
    folder.write({ 'in.ts': 'export type In = { b: 1 };' });
    expect(start(folder)).toEqual(result('b', true));

    const [entry] = readdirSync(folder.path('cache/doc-code'));
    const path = folder.path(`cache/doc-code/${entry}`);
    writeFileSync(path, readFileSync(path, 'utf8').replaceAll('\\"b\\"', '\\"x\\"'));
    expect(start(folder), 'a damaged entry is compiled again').toEqual(result('b', true));
  });

  test('does not keep the lack of a type, which any new file may declare', () => {
    const folder = folderWith({
      ...files,
      'a.ts': `${MARK} export const f = (input: In) => 1;`,
      'tsconfig.json': '{}',
    });
    expect(start(folder).problems).toHaveLength(1);
    folder.write({ 'global.d.ts': 'type In = { a: 1 };' });
    expect(start(folder)).toEqual(result('a', true));
  });

  test('is not needed: one that cannot be written is no error', () => {
    expect(start(folderWith({ ...files, cache: 'a file, not a folder' }))).toEqual(result('a', true));
  });
});
