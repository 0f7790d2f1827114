import { readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { folderWith } from '../../test/folder.ts';
import type { CompiledModule } from './compiled-module.ts';
import { readCached, writeCached } from './disk-cache.ts';

test('an entry that is cut short, altered or replaced is a miss', () => {
  const folder = folderWith({});
  const compiled: CompiledModule = {
    file: folder.path('é.ts'),
    code: 'exports.text = "😀\ud800\n"',
    mappings: 'AAAA',
    isAsync: false,
    imports: [{ specifier: './b', line: 1 }],
    diagnostics: [],
    dependencies: [],
  };
  writeCached(folder.path(), compiled);
  expect(readCached(folder.path(), compiled.file)).toEqual(compiled);

  const entry = folder.path(`doc-code/${readdirSync(folder.path('doc-code'))[0]}`);
  const good = readFileSync(entry);
  const place = fc.nat(good.length);
  const damaged = fc
    .tuple(place, fc.uint8Array({ maxLength: 4 }), fc.oneof(fc.nat(4), place))
    .map(([at, put, cut]) => Buffer.concat([good.subarray(0, at), put, good.subarray(at + cut)]))
    .filter((bytes) => !bytes.equals(good));
  const isMiss = fc.property(fc.oneof(damaged, fc.uint8Array(), fc.json()), (content) => {
    writeFileSync(entry, content);
    expect(readCached(folder.path(), compiled.file)).toBeUndefined();
  });
  fc.assert(isMiss, { seed: 7, numRuns: Number(process.env.RUNS ?? 300) });
});

test('writing an entry drops those that are over a month old', () => {
  const folder = folderWith({ 'doc-code/old': '', 'doc-code/recent': '' });
  const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000);
  utimesSync(folder.path('doc-code/old'), daysAgo(31), daysAgo(31));
  utimesSync(folder.path('doc-code/recent'), daysAgo(29), daysAgo(29));
  const file = folder.path('a.ts');
  writeCached(folder.path(), {
    file,
    mappings: '',
    isAsync: false,
    imports: [],
    diagnostics: [],
    dependencies: [],
  });
  expect(readdirSync(folder.path('doc-code')).sort()).toEqual([
    expect.stringMatching(/^[\da-f]{16}$/),
    'recent',
  ]);
});
