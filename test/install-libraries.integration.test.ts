import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  writeFileSync,
} from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { checkPackage, createPackageFromTarballData } from '@arethetypeswrong/core';
import ts from 'typescript';
import { beforeAll, describe, expect, it } from 'vitest';
import { sandboxWithModel } from '../apps/agent/test/command.ts';
import { packagesIn, ROOT } from '../scripts/workspace.js';
import { COMPILER_OPTIONS, examplesIn, packagesImportedBy, typeErrorsIn } from './examples.ts';
import { pack, pnpm, publintProblems, run, scratchFolder } from './tarballs.ts';

const scratch = scratchFolder();
const libraries = packagesIn('packages').map((library) => ({
  ...library,
  project: join(scratch, 'projects', basename(library.folder)),
  examples: examplesIn(join(library.folder, 'README.md'), 'ts'),
}));
let tarballs: Record<string, string>;
let program: ts.Program;

/** What the examples expect in their working folder, beside examples/. */
const FILES = {
  'cities.csv': 'city\nLeeds\nPorto\n',
  'weather.py': examplesIn(join(ROOT, 'docs/python.md'), 'python')[0].code,
};

/** An example may use npx, and the sandbox has a home of its own. */
const NPM_SETTINGS = {
  npm_config_userconfig: join(homedir(), '.npmrc'),
  npm_config_cache: join(homedir(), '.npm'),
  npm_config_prefer_offline: 'true',
};

function versionOf(name, folder) {
  const manifest = [folder, ROOT]
    .map((from) => join(from, 'node_modules', name, 'package.json'))
    .find(existsSync);
  return JSON.parse(readFileSync(manifest, 'utf8')).version;
}

/** A project that has the library, and whatever else its README imports. */
function writeProject({ name, folder, project, examples }) {
  const names = [name, ...examples.flatMap(({ code }) => packagesImportedBy(code))];
  const dependencies = Object.fromEntries(
    names.map((used) => [used, tarballs[used] ? `file:${tarballs[used]}` : versionOf(used, folder)]),
  );
  mkdirSync(project, { recursive: true });
  writeFileSync(join(project, 'package.json'), JSON.stringify({ type: 'module', dependencies }));
  for (const { line, code } of examples) writeFileSync(join(project, `example-${line}.ts`), code);
}

/** The examples, and the library's own types as they were installed. */
function typedFilesOf({ name, project, examples }) {
  const dist = realpathSync(join(project, 'node_modules', name, 'dist'));
  const types = readdirSync(dist).filter((file) => file.endsWith('.d.ts'));
  return [
    ...examples.map(({ line }) => join(project, `example-${line}.ts`)),
    ...types.map((file) => join(dist, file)),
  ];
}

beforeAll(async () => {
  tarballs = await pack(libraries, scratch);
  libraries.forEach(writeProject);
  // One install serves every project. With nothing hoisted, a package can reach only what it declares.
  const overrides = Object.fromEntries(
    Object.entries(tarballs).map(([name, file]) => [name, `file:${file}`]),
  );
  const settings = { packages: ['projects/*'], hoist: false, dedupePeerDependents: false, overrides };
  writeFileSync(
    join(scratch, 'pnpm-workspace.yaml'),
    JSON.stringify({ ...settings, ignoredOptionalDependencies: ['@node-llama-cpp/*'] }),
  );
  writeFileSync(join(scratch, 'package.json'), '{}');
  await pnpm(['install', '--prefer-offline', '--ignore-scripts', '--no-frozen-lockfile'], scratch);

  const typeRoots = [join(ROOT, 'node_modules/@types')];
  program = ts.createProgram(libraries.flatMap(typedFilesOf), { ...COMPILER_OPTIONS, typeRoots });
});

describe.each(libraries)('the tarball of $name', (library) => {
  const { name, manifest, project, examples, entryPoints } = library;
  const optionalPeers = Object.keys(manifest.peerDependenciesMeta ?? {});

  it('has a licence, and passes publint and attw', async () => {
    expect(existsSync(join(project, 'node_modules', name, 'LICENSE'))).toBe(true);
    const tarball = readFileSync(tarballs[name]);
    expect(await publintProblems(tarball)).toEqual([]);

    const specifiers = entryPoints.map(({ specifier }) => `.${specifier.slice(name.length)}`);
    const analysis = await checkPackage(createPackageFromTarballData(tarball), { entrypoints: specifiers });
    // attw's "esm-only" profile: the packages are not for `require`, or for resolvers that ignore `exports`.
    const problems = analysis.problems.filter(
      ({ resolutionKind, resolutionOption }) =>
        !['node10', 'node16-cjs'].includes(resolutionKind ?? resolutionOption),
    );
    expect(analysis.types).toBeTruthy();
    expect(problems).toEqual([]);
  });

  it('loads at every entry point, but for want of an optional peer', async () => {
    const script = `for (const name of process.argv.slice(1)) await import(name).catch((error) => console.log(error.message));`;
    const specifiers = entryPoints.map(({ specifier }) => specifier);
    const printed = await run(
      process.execPath,
      ['--input-type=module', '-e', script, ...specifiers],
      project,
    );
    const failures = printed.split('\n').filter(Boolean);
    expect(
      failures.filter((line) => !optionalPeers.some((peer) => line.includes(`package '${peer}'`))),
    ).toEqual([]);
  });

  it("has sound types, and its README's example compiles", () => {
    expect(examples).not.toEqual([]);
    const errors = typedFilesOf(library).flatMap((file) => typeErrorsIn(program, file));
    expect(
      errors.filter((error) => !optionalPeers.some((peer) => error.includes(`find module '${peer}'`))),
    ).toEqual([]);
  });

  it.each(examples.filter(({ notRun }) => !notRun))(
    'runs the example at line $line',
    async ({ line, code }) => {
      const { server, cwd, env } = await sandboxWithModel(FILES);
      // An answer that each example's prompt and schema will take.
      server.always(({ messages }) =>
        JSON.stringify(messages).includes('Say Done') ? 'Done' : '{"enough": true}',
      );
      cpSync(join(ROOT, 'examples'), join(cwd, 'examples'), {
        recursive: true,
        filter: (path) => basename(path) !== 'node_modules',
      });

      const file = join(project, `example-${line}.js`);
      writeFileSync(
        file,
        ts.transpile(code, { module: ts.ModuleKind.ESNext, target: ts.ScriptTarget.ES2023 }),
      );
      const printed = await run(process.execPath, [file], cwd, {
        ...env,
        NODE_PATH: '',
        ...NPM_SETTINGS,
      });
      expect(printed).not.toMatch(/undefined/);
      if (/console\.log|stdout\.write/.test(code)) expect(printed).not.toBe('');
      expect(server.requests.filter(({ refused }) => refused)).toEqual([]);
    },
  );
});
