import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { type Files, type Folder, folderWith, load } from './folder.ts';

const MARK = '/** @doc-code-tool */';
const ONE = `${MARK} export const one = () => 1;`;

describe('a file runs as its author expects', () => {
  const typed = `/**\n * @doc-code-tool\n * @purpose Café\n */\nexport const f = (n: number) => n + 1;\n`;
  const untyped = '/** @doc-code-tool\n * @purpose Café\n * @param {number} n */\n';
  test.each<[string, Files]>([
    ['.mts', { 'a.mts': typed }],
    ['.cts', { 'a.cts': `import os = require('node:os'); os.EOL;\n${typed}` }],
    ['a package of "type": "commonjs"', { 'a.ts': typed, 'package.json': '{ "type": "commonjs" }' }],
    ['.mjs, with a shebang', { 'a.mjs': `#!/usr/bin/env node\n${untyped}export const f = (n) => n + 1;` }],
    [
      '.cjs',
      {
        'a.cjs': `${untyped}function f(n) { return n + require('./one'); }\nmodule.exports = { f };`,
        'one.js': 'module.exports = 1;',
      },
    ],
    ['exports.f', { 'a.js': `${untyped}exports.f = (n) => n + 1;` }],
    ['a BOM and CRLF', { 'a.ts': `\uFEFF${typed.replaceAll('\n', '\r\n')}` }],
    ['UTF-16', { 'a.ts': Buffer.from(`\uFEFF${typed}`, 'utf16le') }],
    ['Windows-1252', { 'a.ts': Buffer.from(typed, 'latin1') }],
    ['a path with spaces and signs', { 'my tools #1/50% é.ts': typed }],
    ['a name in capitals', { 'TOOL.TS': typed }],
    ['a broken tsconfig', { 'a.ts': typed, 'tsconfig.json': '{ "extends": "gone", "compilerOptions": [' }],
    ['a type error', { 'a.ts': `const wrong: string = 1;\n${typed}` }],
    [
      '.tsx',
      {
        'a.tsx': `/** @jsxRuntime classic */\n/** @jsx h */\nconst h = () => 1;\n${typed.replace('+ 1', '+ (<b />)')}`,
      },
    ],
  ])('%s', async (_, files) => {
    const { tool, problems } = await load(files);
    expect(problems()).toEqual([]);
    expect(tool('f')).toMatchObject({
      description: 'Café',
      inputSchema: { properties: { n: { type: 'number' } } },
    });
    expect(await tool('f').execute({ n: 1 })).toBe(2);
  });

  test('imports of every kind', async () => {
    const { call, problems } = await load({
      'a.ts': `import { createRequire } from 'node:module';
        import path, { basename } from 'path';
        import * as z from 'zod';
        import esm, { named } from 'esm-only';
        import cjs, { late } from 'cjs-only';
        import deep from 'cjs-only/deep';
        import data from './data.json' with { type: 'json' };
        import { OnlyAType, inFolder } from './folder';
        const require = createRequire(import.meta.url);
        const __dirname = path.dirname(import.meta.filename);
        const { waited } = await import('./waits.js');
        ${MARK} export const f = async () => [basename(import.meta.url), z.string().parse('z'), esm, named, cjs.late,
          late, deep, data.n, inFolder, waited, require('cjs-only').late, (await import(['.', 'lazy'].join('/'))).default];`,
      'data.json': '\uFEFF{ "n": 1 }',
      'folder/index.ts': "export { OnlyAType } from './type'; export const inFolder = 2;",
      'folder/type.ts': 'export type OnlyAType = 1;',
      'waits.ts': 'export const waited = await new Promise((done) => setTimeout(done, 1, 3));',
      'lazy.ts': 'export default 4 as number;',
      'node_modules/esm-only/package.json': '{ "type": "module", "exports": { "import": "./a.js" } }',
      'node_modules/esm-only/a.js': "export default 'default'; export const named = await 'named';",
      'node_modules/cjs-only/index.js': "Object.assign(module.exports, { late: 'late' });",
      'node_modules/cjs-only/deep.js': "module.exports = 'deep';",
    });
    expect(problems()).toEqual([]);
    expect(await call('f')).toEqual([
      'a.ts',
      'z',
      'default',
      'named',
      'late',
      'late',
      'deep',
      1,
      2,
      3,
      'late',
      4,
    ]);
  });

  test('imports run in order, and may form cycles, also between files that load side by side', async () => {
    const { call, problems } = await load(
      {
        'a.ts': `import './slow'; import { Child } from './index'; import { b } from './b';
          ${MARK} export const a = () => [new Child().base, typeof b];`,
        'b.ts': `import './slow2'; import { a } from './a'; ${MARK} export const b = () => typeof a;`,
        'slow.ts': 'await new Promise((done) => setTimeout(done, 5));',
        'slow2.ts': 'await new Promise((done) => setTimeout(done, 5));',
        'index.ts': "export * from './base'; export * from './child';",
        'base.ts': 'export class Base { base = 1; }',
        'child.ts': "import { Base } from './index'; export class Child extends Base {}",
      },
      ['a.ts', 'b.ts'],
    );
    expect([problems(), await call('a'), await call('b')]).toEqual([[], [1, 'function'], 'function']);
  });

  test("an installed zod is the user's, not ours", async () => {
    const { call } = await load({
      'a.ts': `import { z } from 'zod'; ${MARK} export const f = () => z;`,
      'node_modules/zod/package.json': '{}',
      'node_modules/zod/index.js': "exports.z = 'theirs';",
    });
    expect(await call('f')).toBe('theirs');
  });
});

describe('a bad file is a problem with its line, and the others load', () => {
  test.each<[string, RegExp, Files?]>([
    ['\nexport function (', /^bad\.ts:2: syntax error: /],
    ['\nlet a; let a;', /^bad\.ts:2: .*already been declared/],
    ["interface A {\n}\n// note\nthrow new Error('boom');", /^bad\.ts:4: failed while loading: boom$/],
    ["throw 'text';", /^bad\.ts:1: failed while loading: text$/],
    ["\nawait Promise.reject(new Error('late'));", /^bad\.ts:2: failed while loading: late$/],
    ["\nimport 'left-pad';", /^bad\.ts:2: cannot import "left-pad"\. Install it/],
    ["\n\nimport './gone';", /^bad\.ts:3: cannot import "\.\/gone"\. There is no such file\.$/],
    ["import './lib/b';", /^lib.b\.ts:2: failed while loading: /, { 'lib/b.ts': '\nnull.a;' }],
    ["import './b.json';", /^b\.json:1: /, { 'b.json': '{' }],
    ['for await (const n of [1]) await n;\nnull.a;', /^bad\.ts:2: failed while loading: /],
    ['try { await Promise.reject(1); } catch {}\nnull.a;', /^bad\.ts:2: failed while loading: /],
    ['\nprocess.exit(3);', /^bad\.ts:2: .*called process\.exit/],
  ])('%j', async (text, problem, more = {}) => {
    const { names, problems } = await load({ 'bad.ts': text, 'good.ts': ONE, ...more }, [
      'bad.ts',
      'good.ts',
    ]);
    expect([names(), problems()]).toEqual([['one'], [expect.stringMatching(problem)]]);
  });

  test.each(['await new Promise(() => {});', 'for (;;);', 'await 1; for (;;);'])(
    'a hang: %s',
    async (text) => {
      const files = { 'bad.ts': text, 'good.ts': ONE };
      const { names, problems } = await load(files, ['bad.ts', 'good.ts'], { startTimeoutMs: 1000 });
      expect([names(), problems()]).toEqual([
        ['one'],
        [expect.stringContaining('bad.ts:1: did not finish loading within 1 s')],
      ]);
    },
  );

  test('a path that does not exist', async () => {
    const { problems } = await load({}, ['gone.ts']);
    expect(problems()).toEqual([expect.stringContaining('gone.ts:1: the file cannot be read')]);
  });
});

describe('the cache', () => {
  const loader = pathToFileURL(createRequire(import.meta.url).resolve('@toolspan/doc-code/loader'));
  const files = {
    'a.ts': `import type { In } from './in'; ${MARK} export const f = (input: In) => 1;`,
    'in.ts': 'export type In = { a: 1 };',
    'start.mjs': `import { createRequire } from 'node:module';
      import { loadToolFiles } from '${loader}';
      const [{ tools, problems }] = await loadToolFiles(['a.ts'], { cacheDir: 'cache' });
      const fields = tools[0].use[Symbol.for('toolspan.spec')].inputSchema.required;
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

  test('is not needed: one that cannot be written is no error', () => {
    expect(start(folderWith({ ...files, cache: 'a file, not a folder' }))).toEqual(result('a', true));
  });
});
