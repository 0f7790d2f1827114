import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createRequire, SourceMap } from 'node:module';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import typescript from '@rollup/plugin-typescript';
import forEsbuild from '@toolspan/doc-code/esbuild';
import forRollup from '@toolspan/doc-code/rollup';
import forVite from '@toolspan/doc-code/vite';
import forWebpack from '@toolspan/doc-code/webpack';
import { isToolLike } from '@toolspan/tools-generics/internal';
import * as esbuild from 'esbuild';
import * as rollup from 'rollup';
import * as vite from 'vite';
import { describe, expect, test, vi } from 'vitest';
import webpack from 'webpack';
import type { Folder } from './folder.ts';
import { expectSameAsLoaded, install, sampleProject, TOOLS } from './sample-project.ts';

const CORE = '@toolspan/tools-generics';

/** Starts a bundler in watch mode. It writes `out/tools.js` and its map. Gives the function that stops it. */
type Watch = (folder: Folder, onError: (message: string) => void) => Promise<() => unknown>;

function follow(watcher: rollup.RollupWatcher, onError: (message: string) => void): () => unknown {
  watcher.on('event', (event) => void (event.code === 'ERROR' && onError(event.error.message)));
  return () => watcher.close();
}

const bundlers: Record<string, Watch> = {
  async vite(folder, onError) {
    const watcher = await vite.build({
      root: folder.path(),
      configFile: false,
      logLevel: 'silent',
      plugins: [forVite()],
      build: {
        lib: { entry: 'src/tools.ts', formats: ['es'], fileName: 'tools' },
        rolldownOptions: { external: [CORE] },
        outDir: 'out',
        sourcemap: true,
        watch: {},
      },
    });
    return follow(watcher as unknown as rollup.RollupWatcher, onError);
  },

  async rollup(folder, onError) {
    const watcher = rollup.watch({
      input: folder.path('src/tools.ts'),
      external: [CORE],
      output: { dir: folder.path('out'), sourcemap: true },
      plugins: [
        forRollup(),
        typescript({
          tsconfig: folder.path('tsconfig.json'),
          filterRoot: folder.path(),
          noCheck: true,
          removeComments: true,
        }),
      ],
    });
    return follow(watcher, onError);
  },

  async esbuild(folder, onError) {
    const errors: esbuild.Plugin = {
      name: 'errors',
      setup: (build) => build.onEnd((result) => void (result.errors[0] && onError(result.errors[0].text))),
    };
    const context = await esbuild.context({
      entryPoints: [folder.path('src/tools.ts')],
      outdir: folder.path('out'),
      bundle: true,
      minify: true,
      format: 'esm',
      external: [CORE],
      sourcemap: true,
      logLevel: 'silent',
      plugins: [forEsbuild(), errors],
    });
    await context.watch();
    return () => context.dispose();
  },

  async webpack(folder, onError) {
    const loader = createRequire(import.meta.url).resolve('ts-loader');
    const compiler = webpack({
      mode: 'none',
      context: folder.path(),
      entry: './src/tools.ts',
      devtool: 'source-map',
      experiments: { outputModule: true },
      output: { path: folder.path('out'), filename: 'tools.js', library: { type: 'module' } },
      externals: [CORE],
      module: {
        rules: [
          { test: /\.ts$/, loader, options: { transpileOnly: true, compilerOptions: { module: 'esnext' } } },
        ],
      },
      plugins: [forWebpack()],
    });
    const watching = compiler.watch({}, (error, stats) => {
      const failure = error ?? stats?.compilation.errors[0];
      if (failure) onError(failure.message);
    });
    return () => new Promise((done) => watching?.close(done));
  },
};

describe.each(Object.entries(bundlers))('%s', (_, watch) => {
  test('builds the same tools as the loader, maps their lines, and follows an imported type', async () => {
    const folder = sampleProject();
    install(folder, 'tslib');
    const read = (name: string) => readFileSync(folder.path(name), 'utf8');
    const until = (check: () => unknown) => vi.waitFor(check, { timeout: 90_000, interval: 100 });
    const errors: string[] = [];
    const stop = await watch(folder, (message) => errors.push(message));
    try {
      await until(() => expect(errors.length || JSON.parse(read('out/tools.js.map'))).toBeTruthy());
      expect(errors).toEqual([]);
      await until(() => expect(read('out/tools.js')).toContain('sourceMappingURL'));
      const [code, map] = [read('out/tools.js'), JSON.parse(read('out/tools.js.map'))];
      expect(code).not.toMatch(/doc-code["'/]|typescript/);
      folder.write({ 'first.js': code.replace(/\/\/# sourceMappingURL.*/, '') });
      const built = createRequire(pathToFileURL(folder.path('any.js')))('./first.js');
      await expectSameAsLoaded(folder, Object.values(built).filter(isToolLike));

      const before = code.slice(0, code.indexOf('no such depot')).split('\n');
      expect(new SourceMap(map).findEntry(before.length - 1, before.at(-1)?.length ?? 0)).toMatchObject({
        originalLine: TOOLS.split('\n').findIndex((line) => line.includes('no such depot')),
      });

      // A watcher may start late, so each save is repeated until it is noticed.
      const save = (fields: string, check: () => void) =>
        vi.waitFor(
          () => {
            try {
              check();
            } catch (error) {
              folder.write({
                'src/query.ts': `export interface Query { depot: string; since?: Date; ${fields} }`,
              });
              throw error;
            }
          },
          { timeout: 90_000, interval: 1000 },
        );
      await save('done: () => void', () =>
        expect(errors.join()).toContain('tools.ts:9: find_parcels: parameter "query.done" is a function'),
      );
      await save('postcode: string', () => expect(read('out/tools.js')).toContain('postcode'));
    } finally {
      await stop();
    }
  }, 240_000);
});

test('Vitest runs a test of a marked function', async () => {
  const folder = sampleProject();
  install(folder, '@toolspan/doc-code', '..');
  install(folder, 'vitest', '../../../node_modules/vitest');
  folder.write({
    'vitest.config.js':
      "import docCode from '@toolspan/doc-code/vite'; export default { plugins: [docCode()] };",
    'src/tools.test.ts': `import { ToolRegistry } from '${CORE}'; import { expect, test } from 'vitest';
      import { findParcels } from './tools.js';
      test('schema', () => expect(new ToolRegistry([findParcels]).list()[0].inputSchema.required).toEqual(['depot']));`,
  });
  const args = ['node_modules/vitest/vitest.mjs', 'run', '--reporter=json'];
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: folder.path() });
  expect(JSON.parse(stdout)).toMatchObject({ numPassedTests: 1, success: true });
}, 240_000);
