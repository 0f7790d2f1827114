import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { readTextFile } from './text-file.ts';

const folder = mkdtempSync(join(tmpdir(), 'toolspan-'));
const file = join(folder, 'notes.txt');
writeFileSync(file, `\ufeff${'é\r\n'.repeat(50_000)}`, 'utf16le');
afterAll(() => rmSync(folder, { recursive: true }));

it('reads a file as it was saved, up to the last byte of its limit', () => {
  expect(readTextFile(file, { maxBytes: 300_002 })).toBe('é\n'.repeat(50_000));
  expect(() => readTextFile(file, { maxBytes: 300_001 })).toThrow('larger than the limit of 300001 bytes');
});

it('says what stands in the place of a file', () => {
  expect(() => readTextFile(join(folder, 'gone'))).toThrow('there is no such file');
  expect(() => readTextFile(join(file, 'under'))).toThrow('there is no such file');
  expect(() => readTextFile(folder, { pipe: true })).toThrow('it is not a file');
});

it.skipIf(process.platform === 'win32')('reads a stream only if asked to, and stops an endless one', () => {
  expect(() => readTextFile('/dev/zero')).toThrow('it is not a file');
  expect(() => readTextFile('/dev/zero', { pipe: true })).toThrow('larger than the limit of 8 MiB');
});
