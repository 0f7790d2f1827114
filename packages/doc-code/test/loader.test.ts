import { describe, expect, test } from 'vitest';
import { type Files, load } from './folder.ts';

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
    ['a text joined from 5,000 parts', { 'a.ts': `const text = ''${" + 'a'".repeat(5000)};\n${typed}` }],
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
    ["import '@/gone';", /^bad\.ts:1: cannot import "@\/gone"\. No file matches it\. Check "paths"/],
    ["import './b.md';", /^bad\.ts:1: cannot import "\.\/b\.md"\. Only a bundler/, { 'b.md': '# A b' }],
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

  test('a source file past its limit is not compiled, but data may be larger', async () => {
    const padding = ' '.repeat(8 * 2 ** 20);
    const { call, problems } = await load(
      {
        'big.ts': ONE + padding,
        'a.ts': `import data from './data.json'; import type { Id } from './types';
          ${MARK} export const f = (_id?: Id) => data;`,
        'types.d.ts': `export type Id = string;${padding.slice(100)}`,
        'data.json': `[1]${padding}`,
      },
      ['big.ts', 'a.ts'],
    );
    expect(problems()).toEqual([expect.stringMatching(/big.ts:1: the file is larger than \d MiB/)]);
    expect(await call('f')).toEqual([1]);
  });

  test('a path that does not exist', async () => {
    const { problems } = await load({}, ['gone.ts']);
    expect(problems()).toEqual([expect.stringContaining('gone.ts:1: the file cannot be read')]);
  });
});
