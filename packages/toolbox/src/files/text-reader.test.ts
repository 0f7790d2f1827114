import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { folderWith } from '../../test/project.ts';
import { encode } from './encoding.ts';
import { openText } from './text-reader.ts';

const textOf = (...pieces: string[]) =>
  fc
    .array(fc.constantFrom('a', ' ', '\n', '\r\n', '\r', ...pieces), { maxLength: 12 })
    .map((all) => all.join(''));

const saved = fc.oneof(
  fc.record({
    encoding: fc.constantFrom('utf-8', 'utf-16le', 'utf-16be'),
    mark: fc.constantFrom('', '\ufeff'),
    text: textOf('é', '€', '😀', '\ufeff', '\u0a0d', '\ufffd'),
  }),
  fc.record({
    encoding: fc.constant('windows-1252'),
    mark: fc.constant(''),
    text: textOf('é ', '°', '£', '€'),
  }),
);

test('ranges that follow one another add up to the text, wherever its first accent is', () => {
  const file = join(folderWith(), 'text');
  const addsUp = fc.property(
    saved,
    fc.constantFrom(2, 4093, 8189, 8200),
    fc.integer({ min: 1, max: 7 }),
    ({ encoding, mark, text }, filler, step) => {
      const bytes = encode(mark + 'x'.repeat(filler) + text, encoding);
      writeFileSync(file, bytes);
      const reader = openText(file, bytes.length);
      const first = Math.max(1, bytes.length - 50);
      let joined = reader.range(0, first);
      for (let start = first; start < bytes.length; start += step) joined += reader.range(start, step);
      reader.close();
      expect(joined.slice(filler)).toBe(text.replace(/\r\n?/g, '\n'));
    },
  );
  fc.assert(addsUp, { seed: 5, numRuns: 200 });
});
