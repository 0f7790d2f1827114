import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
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
