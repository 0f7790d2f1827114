import { truncateSync } from 'node:fs';
import { expect, test } from 'vitest';
import { project } from './project.ts';

const MIB = 1024 * 1024;

/** A file that starts with the content, and goes on to 65 MiB without taking room on the disk. */
function hugeFile(content: string | Buffer) {
  const box = project({ log: content });
  truncateSync(box.path('log'), 65 * MIB);
  return box;
}

test('a file too large to edit is still read by lines', async () => {
  const { output, failure } = hugeFile(`${'line\r\n'.repeat(400_000)}é\r\n`);
  const filename = 'log';
  expect(await output('file_read', { filename, start_line: 400_000, end_line: 400_001 })).toBe('line\né\n');
  expect((await output('file_read', { filename, start_line: 400_002 })).slice(8 * MIB)).toContain('goes on');
  expect(await failure('file_edit', { filename, find: 'é', replace: 'e' })).toContain('larger than 64 MiB');
});

test('many lines come in parts that end with a line', async () => {
  const { output } = project({ log: `${'x'.repeat(999)}\n`.repeat(9000) });
  const text = await output('file_read', { filename: 'log', start_line: 2 });
  expect(text.slice(8388 * 1000 - 2)).toBe('x\n[Go on with start_line=8390.]');
});

test('an append to a huge file keeps its encoding and line ends', async () => {
  const { output, bytes } = hugeFile(Buffer.from('line\r\n'.repeat(1000), 'utf16le'));
  await output('file_write', { filename: 'log', data: 'é\n', append: true });
  expect(bytes('log').toString('utf16le', 65 * MIB)).toBe('é\r\n');
});

test('a huge file is searched when it is named, unless one line is huge', async () => {
  const { output } = project({ log: `${`${'x'.repeat(99)}\n`.repeat(200_000)}needle` });
  expect(await output('file_rg', { pattern: 'needle', path: 'log' })).toBe('log:200001:needle');
  expect(await hugeFile('a\n'.repeat(5000)).failure('file_rg', { pattern: 'b', path: 'log' })).toContain(
    'Line 5001 of log is too long',
  );
});

test('a line with millions of matches counts once', async () => {
  const { output } = project({ min: 'a'.repeat(15 * MIB) });
  expect(await output('file_rg', { pattern: 'a' })).toMatch(/^min:1:a{240}…$/);
});

test('a change to a million lines is summed up', async () => {
  const { judge } = project({ a: '\n'.repeat(1_000_000) });
  expect((await judge('file_delete', { filename: 'a' })).review.preview?.text).toContain(
    '1000000 lines become 0',
  );
});

test.each(['é', '€'])('the end of a million CRLF lines of %s is edited', async (letter) => {
  const lines = `${letter}\r\n`.repeat(1_000_000);
  const { output, bytes } = project({ log: `${lines}old\r\n` });
  const diff = await output('file_edit', { filename: 'log', find: 'old', replace: 'new\ner' });
  expect(diff).toContain(`@@ -999998,4 +999998,5 @@\n${` ${letter}\n`.repeat(3)}-old\n+new\n+er`);
  expect(bytes('log').equals(Buffer.from(`${lines}new\r\ner\r\n`))).toBe(true);
});
