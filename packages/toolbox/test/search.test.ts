import { execFileSync } from 'node:child_process';
import { appendFileSync, chmodSync, existsSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { folderWith, project } from './project.ts';

const FILES = {
  '.git/config': 'needle',
  '.git/info/exclude': 'local.txt\n',
  '.github/ci.yml': 'needle: 1\n',
  '.gitignore': 'build/\r\n*.log\r\n',
  'a.log': 'needle',
  'binary.dat': Buffer.from('ab\0\0needle'),
  'build/out.ts': 'needle',
  'latin.txt': Buffer.from('needle café\n', 'latin1'),
  'local.txt': 'needle',
  'src/.gitignore': '!kept.log\n/gen.ts\n',
  'src/a.ts': 'one\r\nneedle --flag f() {\r\nNEEDLE\r\n',
  'src/gen.ts': 'needle',
  'src/kept.log': 'needle\n',
  'wide.txt': Buffer.from('\ufeffneedle é\n', 'utf16le'),
};

/** A PATH whose `rg` is the real one, and leaves a mark when it runs. */
function watchedRipgrep() {
  const real = execFileSync('sh', ['-c', 'command -v rg']).toString().trim();
  const bin = folderWith({ rg: `#!/bin/sh\n: > "$0.ran"\nexec "${real}" "$@"\n` });
  chmodSync(join(bin, 'rg'), 0o755);
  return { env: { PATH: bin }, ran: () => existsSync(join(bin, 'rg.ran')) };
}

describe.each([true, false])('file_rg, with ripgrep installed: %s', (installed) => {
  const searchIn = (files: Record<string, string | Buffer>, below = '') => {
    const ripgrep = installed ? watchedRipgrep() : undefined;
    const box = project({}, { env: ripgrep?.env ?? {}, cwd: join(folderWith(files), below) });
    return { ...box, ripgrep, rg: (pattern: string) => box.output('file_rg', { pattern }) };
  };

  test('finds text in any encoding, but not in ignored, binary or linked files', async () => {
    const { rg, path, ripgrep } = searchIn(FILES);
    symlinkSync(folderWith({ secret: 'needle' }), path('door'));
    expect((await rg('needle')).split('\n')).toEqual([
      '.github/ci.yml:1:needle: 1',
      'latin.txt:1:needle café',
      'src/a.ts:2:needle --flag f() {',
      'src/kept.log:1:needle',
      'wide.txt:1:needle é',
    ]);
    expect(ripgrep?.ran() ?? false).toBe(installed);
  });

  test('searches one folder or file, even an ignored one, within the bounds', async () => {
    const { output, failure } = searchIn(FILES);
    const within = (path: string) => output('file_rg', { pattern: 'needle', path });
    expect(await within('src')).toBe('src/a.ts:2:needle --flag f() {\nsrc/kept.log:1:needle');
    expect(await within('./build/')).toBe('build/out.ts:1:needle');
    expect(await within('src/gen.ts')).toBe('src/gen.ts:1:needle');
    expect(await failure('file_rg', { pattern: 'x', path: 'nope' })).toContain('no file or folder nope');
    expect(await failure('file_rg', { pattern: 'x', path: '..' })).toContain('outside the working folder');
  });

  test('takes the patterns that models write', async () => {
    const { rg, failure } = searchIn(FILES, 'src');
    expect(await rg('(?i)^needle$')).toBe('a.ts:3:NEEDLE\nkept.log:1:needle');
    for (const pattern of ['--flag', 'f\\(\\) {', 'needle(?= -)'])
      expect(await rg(pattern)).toMatch(/^a.ts:2:.*$/);
    expect(await rg('absent')).toBe('No matches.');
    expect(await rg('one\\nneedle')).toContain('cannot span lines');
    expect(await failure('file_rg', { pattern: 'f(' })).toContain('Put \\ before');
  });

  test('honours .gitignore above the working folder, and outside a repository', async () => {
    const files = { '.gitignore': '*.log', 'sub/a.log': 'needle', 'sub/b': 'needle' };
    expect(await searchIn(files).rg('needle')).toBe('sub/b:1:needle');
    expect(await searchIn({ ...files, '.git/HEAD': '' }, 'sub').rg('needle')).toBe('b:1:needle');
  });

  test('bounds the matches and their length', async () => {
    const { rg } = searchIn({
      many: 'hit\n'.repeat(100_000),
      long: `${'x'.repeat(9000)}mark${'y'.repeat(9000)}`,
    });
    expect((await rg('hit')).split('\n').slice(199)).toEqual([
      'many:200:hit',
      '[There are more. Narrow the pattern or the path.]',
    ]);
    expect(await rg('mark')).toMatch(/^long:1:…x{80}marky{156}…$/);
  });
});

test('a long line is not cut inside a character', async () => {
  const { output } = project({ a: `a${'😀'.repeat(200)}` });
  expect(await output('file_rg', { pattern: 'a' })).toBe(`a:1:a${'😀'.repeat(119)}…`);
});

test('a pipe named .gitignore does not stop a search', async () => {
  const { output, path } = project({ a: '' });
  execFileSync('mkfifo', [path('.gitignore')]);
  expect(await output('file_glob', { pattern: 'a' })).toBe('a');
});

test('a glob that backtracks for ever is stopped', async () => {
  const { failure } = project({ ['a'.repeat(200)]: '' });
  expect(await failure('file_glob', { pattern: `${'*a'.repeat(20)}b` })).toContain('takes too long');
});

test('without ripgrep, a pattern that backtracks for ever is stopped', async () => {
  const { failure } = project({ a: `${'a'.repeat(60)}!` }, { env: {} });
  expect(await failure('file_rg', { pattern: '^(a+)+$' })).toContain('takes too long on a');
});

test('file_glob finds names at any depth, and looks into an ignored folder only when it is named', async () => {
  const { output } = project(FILES);
  const glob = (pattern: string) => output('file_glob', { pattern });
  for (const pattern of ['*.ts', '**/*.ts', './src/*.{ts,js}', 'a.ts', 'src/a.ts']) {
    expect(await glob(pattern), pattern).toBe('src/a.ts');
  }
  expect(await glob('build/**')).toBe('build/out.ts');
  expect(await glob('build/')).toBe('build/out.ts');
  expect(await glob('nowhere/*')).toBe('No file matches.');
});

test('file_glob takes parentheses and brackets in names as they stand', async () => {
  const { output } = project({ 'app/(auth)/[id]/page.tsx': '' });
  for (const pattern of ['app/(auth)/**', '**/(auth)/*/*.tsx', 'app/(auth)/[id]/page.tsx']) {
    expect(await output('file_glob', { pattern }), pattern).toBe('app/(auth)/[id]/page.tsx');
  }
});

describe('file_diff', () => {
  function repository() {
    const box = project({ 'a.txt': 'one\n', 'sub/b.txt': 'two\n' });
    const identity = [
      '-c',
      'user.name=test',
      '-c',
      'user.email=test@example.com',
      '-c',
      'commit.gpgSign=false',
    ];
    const git = (...args: string[]) =>
      execFileSync('git', [...identity, ...args], { cwd: box.cwd, stdio: 'pipe' });
    git('init');
    git('add', '.');
    return { ...box, git };
  }

  test('shows changed, deleted and new files, inside the working folder alone', async () => {
    const { output, git, path } = repository();
    expect(await output('file_diff')).toContain('+one');
    git('commit', '-m', 'Start');
    expect(await output('file_diff')).toBe('No changes.');
    writeFileSync(path('a.txt'), 'uno\n');
    writeFileSync(path('new.txt'), 'fresh\n');
    rmSync(path('sub/b.txt'));
    expect(await output('file_diff')).toMatch(/-one\n\+uno\n.*-two\nNew files, not yet in git:\nnew.txt$/s);
    expect(await output('file_diff', { filename: 'sub/b.txt' })).toContain('-two');
    expect(await output('file_diff', { filename: 'new.txt' })).toContain('+fresh');
    expect(await project({}, { cwd: path('sub') }).output('file_diff')).not.toMatch(/uno|new.txt/);
  });

  test("runs no program that the repository's config names", async () => {
    const { output, git, path } = repository();
    git('commit', '-m', 'Start');
    writeFileSync(path('.gitattributes'), '*.txt filter=own diff=own\n');
    for (const key of ['core.fsmonitor', 'diff.external', 'diff.own.textconv', 'filter.own.clean']) {
      git('config', key, 'touch ran; cat');
    }
    appendFileSync(path('a.txt'), 'more\n');
    expect(await output('file_diff')).toContain('+more');
    expect(existsSync(path('ran'))).toBe(false);
  });

  test('says so outside a repository', async () => {
    expect(await project().failure('file_diff')).toContain('not in a git repository');
  });
});
