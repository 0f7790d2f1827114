import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { applyPatch } from 'diff';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ENTRY, project } from './project.ts';

const SAVED_AS: Record<string, (text: string) => Buffer> = {
  'UTF-8': (text) => Buffer.from(text),
  'UTF-8 with a BOM': (text) => Buffer.from(`\ufeff${text}`),
  CRLF: (text) => Buffer.from(text.replaceAll('\n', '\r\n')),
  CR: (text) => Buffer.from(text.replaceAll('\n', '\r')),
  'Latin-1': (text) => Buffer.from(text, 'latin1'),
  'UTF-16LE': (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
  'UTF-16LE with no BOM': (text) => Buffer.from(text, 'utf16le'),
  'UTF-16BE': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
};

describe.each(Object.entries(SAVED_AS))('a file saved as %s', (_, save) => {
  const filename = 'menu.txt';
  const menu = () => project({ [filename]: save('café\ncrème\nthé\n') });

  test('reads like a clean one', async () => {
    const { output } = menu();
    expect(await output('file_read', { filename })).toBe('café\ncrème\nthé\n');
    expect(await output('file_read', { filename, start_line: 2, end_line: 2 })).toBe('crème\n');
  });

  test('keeps its form through an edit, an append and a write', async () => {
    const { output, bytes } = menu();
    await output('file_edit', { filename, find: 'café\ncrème', replace: 'pâté\noeuf' });
    expect(bytes(filename)).toEqual(save('pâté\noeuf\nthé\n'));
    await output('file_write', { filename, data: 'rôti\n', append: true });
    expect(bytes(filename)).toEqual(save('pâté\noeuf\nthé\nrôti\n'));
    await output('file_write', { filename, data: 'purée\n' });
    expect(bytes(filename)).toEqual(save('purée\n'));
  });
});

describe('file_read', () => {
  test('byte ranges that follow one another add up to the text', async () => {
    const text = 'a😀é\n€b\n\n😀';
    const forms = ['UTF-8 with a BOM', 'CRLF', 'UTF-16LE', 'UTF-16BE'];
    const box = project(Object.fromEntries(forms.map((form) => [form, SAVED_AS[form]?.(text) ?? ''])));
    for (const filename of forms) {
      for (const bytes of [1, 2, 3, 5]) {
        let joined = '';
        for (let start = 0; start < box.bytes(filename).length; start += bytes) {
          joined += await box.output('file_read', { filename, start, bytes });
        }
        expect(joined, `${filename}, by ${bytes}`).toBe(text);
      }
    }
  });

  test('a huge file comes in parts', async () => {
    const { output } = project({ log: `${'x'.repeat(8 * 1024 * 1024)}end` });
    expect((await output('file_read', { filename: 'log' })).slice(-40)).toContain('start=8388608');
    expect(await output('file_read', { filename: 'log', start: 8388608 })).toBe('end');
  });

  test('an image reaches the model as an image', async () => {
    const png = Buffer.from('89504e470d0a1a0a0000', 'hex');
    expect(await project({ 'a.png': png }).output('file_read', { filename: 'a.png' })).toEqual([
      { type: 'image', mimeType: 'image/png', data: png.toString('base64') },
    ]);
  });

  test('what cannot be read is explained', async () => {
    const { failure, output, path } = project({
      'src/main.py': 'x\n',
      bin: Buffer.from([1, 2, 0, 0]),
      empty: '',
    });
    execFileSync('mkfifo', [path('pipe')]);
    expect(await failure('file_read', { filename: 'src/mian.py' })).toContain('Did you mean src/main.py?');
    expect(await failure('file_read', { filename: 'src' })).toContain('is a folder');
    expect(await failure('file_read', { filename: 'bin' })).toContain('binary');
    expect(await failure('file_read', { filename: 'pipe' })).toContain('not a regular file');
    expect(await failure('file_read', { filename: 'src/main.py', start_line: 5 })).toContain(
      'ends at line 1',
    );
    expect(await failure('file_read', { filename: 'empty', start_line: 2 })).toBe('empty is empty.');
    expect(await output('file_read', { filename: 'empty' })).toBe('');
  });
});

describe('file_edit', () => {
  test('returns a diff, and takes the replacement literally', async () => {
    const { output } = project({ 'a.sh': 'one\ntwo\n' });
    expect(await output('file_edit', { filename: 'a.sh', find: 'two', replace: '$& $1' })).toBe(
      '--- a/a.sh\n+++ b/a.sh\n@@ -1,2 +1,2 @@\n one\n-two\n+$& $1',
    );
  });

  test('refuses a text that occurs twice or overlaps itself, and names the lines', async () => {
    const { failure, output, text } = project({ a: 'x = 1\naaa\nx = 1\n' });
    expect(await failure('file_edit', { filename: 'a', find: 'x = 1', replace: 'y' })).toContain(
      'lines 1, 3',
    );
    expect(
      await failure('file_edit', { filename: 'a', find: 'aa', replace: 'b', replace_all: true }),
    ).toContain('overlaps itself in a, at line 2');
    expect(await failure('file_edit', { filename: 'a', find: '', replace: 'b' })).toContain('empty');
    expect(text('a')).toBe('x = 1\naaa\nx = 1\n');
    await output('file_edit', { filename: 'a', find: 'x = 1', replace: 'y', replace_all: true });
    expect(text('a')).toBe('y\naaa\ny\n');
  });

  test('shows the real text when only the indentation was wrong', async () => {
    const { failure } = project({ a: 'if x:\n\tgo()\n' });
    expect(await failure('file_edit', { filename: 'a', find: 'if x:\n    go()', replace: '' })).toContain(
      'From line 1 the file has:\nif x:\n\tgo()',
    );
  });

  test('keeps every other byte, whatever they are', async () => {
    const { output, bytes, path } = project();
    const noise = fc.array(fc.oneof(fc.integer({ min: 1, max: 255 }), fc.constantFrom(10, 13)));
    const keepsBytes = fc.asyncProperty(noise, noise, async (before, after) => {
      const around = (word: string) => Buffer.from([35, 35, ...before, ...Buffer.from(word), ...after]);
      writeFileSync(path('a'), around('<old word>'));
      await output('file_edit', { filename: 'a', find: '<old word>', replace: '<new>' });
      expect(bytes('a')).toEqual(around('<new>'));
    });
    await fc.assert(keepsBytes, { seed: 1, numRuns: 60 });
  });

  test('refuses a character that the encoding lacks', async () => {
    const { failure, bytes } = project({ a: Buffer.from('café', 'latin1') });
    expect(await failure('file_edit', { filename: 'a', find: 'caf', replace: '茶' })).toContain('no "茶"');
    expect(bytes('a')).toEqual(Buffer.from('café', 'latin1'));
  });

  test('refuses half of a character, and an edit that only asks for other line ends', async () => {
    const { failure, text } = project({ a: '😀\r\n' });
    expect(await failure('file_edit', { filename: 'a', find: '\ud83d', replace: 'b' })).toContain(
      'surrogate',
    );
    expect(await failure('file_write', { filename: 'a', data: '\ud83d' })).toContain('surrogate');
    expect(await failure('file_edit', { filename: 'a', find: '\r\n', replace: '\n' })).toContain(
      'change nothing',
    );
    expect(text('a')).toBe('😀\r\n');
  });

  test('edits made side by side all land', async () => {
    const words = ['a', 'b', 'c', 'd', 'e'];
    const { output, text } = project({ list: words.join() });
    await Promise.all(words.map((find) => output('file_edit', { filename: 'list', find, replace: '#' })));
    expect(text('list')).toBe('#,#,#,#,#');
  });
});

describe('file_write', () => {
  test('a new file leaves one of the same name elsewhere untouched', async () => {
    const { output, text } = project({ 'a/notes.txt': 'old' });
    expect(await output('file_write', { filename: 'b/notes.txt', data: 'new\n' })).toBe(
      '--- /dev/null\n+++ b/b/notes.txt\n@@ -0,0 +1,1 @@\n+new',
    );
    expect([text('a/notes.txt'), text('b/notes.txt')]).toEqual(['old', 'new\n']);
  });

  test('the diff turns the old text into the new', async () => {
    const { output, path } = project();
    const lines = fc
      .array(fc.constantFrom('a\n', 'b\n', '\n', 'ab'), { maxLength: 14, size: 'max' })
      .map((parts) => parts.join(''));
    const applies = fc.asyncProperty(lines, lines, lines, lines, async (above, old, fresh, below) => {
      const [before, data] = [above + old + below, above + fresh + below];
      writeFileSync(path('a'), before);
      const diff = await output('file_write', { filename: 'a', data });
      expect(before === data ? before : applyPatch(before, diff)).toBe(data);
      const [, start = '0', count] = /^@@ -(\d+),(\d+)/m.exec(diff) ?? [];
      const firstLine = /^[ -](.*)$/m.exec(diff.slice(diff.indexOf('@@')))?.[1];
      if (Number(count)) expect(before.split('\n')[Number(start) - 1]).toBe(firstLine);
    });
    await fc.assert(applies, { seed: 4, numRuns: 200 });
  });

  test('does not repeat a new file to the model, and says when nothing changed', async () => {
    const { output } = project();
    const input = { filename: 'a', data: 'a whole line\n'.repeat(100) };
    expect(await output('file_write', input)).toMatch(
      /^.{300,400}\+a whole line\n\[The whole change[^\n]*$/s,
    );
    expect(await output('file_write', input)).toContain('No change');
  });

  test('keeps the mode', async () => {
    const { output, path } = project({ run: 'a' });
    chmodSync(path('run'), 0o751);
    await output('file_write', { filename: 'run', data: 'b' });
    expect(statSync(path('run')).mode & 0o777).toBe(0o751);
  });

  test('a large change is shown whole to the user, and cut short for the model', async () => {
    const { output, judge } = project({ a: 'old\n' });
    const input = { filename: 'a', data: `${'line\n'.repeat(50_000)}last\n` };
    expect((await judge('file_write', input)).review.preview?.text).toMatch(/\n-old\n.*\+last$/s);
    expect((await output('file_write', input)).length).toBeLessThan(4200);
  });

  test('a read-only file stays as it is', async () => {
    const { failure, path, text } = project({ a: 'old' });
    chmodSync(path('a'), 0o444);
    expect(await failure('file_write', { filename: 'a', data: 'new' })).toContain('read-only');
    expect(await failure('file_edit', { filename: 'a', find: 'old', replace: 'new' })).toContain('read-only');
    expect(await failure('file_delete', { filename: 'a' })).toContain('read-only');
    expect(text('a')).toBe('old');
  });

  test('a write that runs out of room halfway leaves the old content, and no other file', () => {
    const { cwd, text } = project({ a: 'old' });
    const script = `
      const [write] = (await import(${JSON.stringify(ENTRY)})).toolbox({ names: ['file_write'] }).tools;
      for (const append of [false, true]) {
        await write.execute({ filename: 'a', data: 'x'.repeat(100000), append }).catch((e) => console.log(e.message));
      }`;
    const limited = ['-c', 'ulimit -f 8; exec "$0" --input-type=module -e "$1"', process.execPath, script];
    expect(execFileSync('sh', limited, { cwd }).toString()).toMatch(
      /^(Cannot write a: .* Nothing was changed.\n){2}$/,
    );
    expect(text('a')).toBe('old');
    expect(readdirSync(cwd)).toEqual(['a']);
  });
});

test('folders are made, listed and deleted, but never with their content', async () => {
  const { output, failure, path } = project({ 'b.txt': '' });
  await output('file_mkdir', { dirname: 'a/deep' });
  expect(await output('file_list')).toBe('a/\nb.txt');
  expect(await failure('file_mkdir', { dirname: 'b.txt' })).toContain('a file is in the way');
  expect(await failure('file_delete', { filename: 'a' })).toContain('not empty');
  await output('file_delete', { filename: 'a/deep' });
  await output('file_delete', { filename: 'b.txt' });
  expect(await output('file_list', { dirname: 'a' })).toBe('The folder is empty.');
  expect(existsSync(path('b.txt'))).toBe(false);
});
