import fc from 'fast-check';
import { expect, it } from 'vitest';
import { decodeText } from '../internal.ts';

const saved = 'café €\r\nb\r\n';

it.each([
  ['UTF-8', Buffer.from(saved)],
  ['UTF-8 with a mark', Buffer.from(`\ufeff${saved}`)],
  ['UTF-16LE with a mark', Buffer.from(`\ufeff${saved}`, 'utf16le')],
  ['UTF-16LE', Buffer.from(saved, 'utf16le')],
  ['UTF-16BE with a mark', Buffer.from(`\ufeff${saved}`, 'utf16le').swap16()],
  ['Windows-1252', Buffer.from('caf\xe9 \x80\r\nb\r\n', 'latin1')],
])('reads %s like a clean file', (_, bytes) => {
  expect(decodeText(bytes)).toBe('café €\nb\n');
});

it('gives back any text that was saved in a form of Unicode', () => {
  const property = fc.property(fc.string({ unit: 'grapheme' }), (text) => {
    const marked = `\ufeff${text}`;
    const forms = [Buffer.from(text), Buffer.from(marked), Buffer.from(marked, 'utf16le')];
    for (const bytes of [...forms, Buffer.from(marked, 'utf16le').swap16()])
      expect(decodeText(bytes)).toBe(text);
  });
  fc.assert(property, { seed: 8 });
});

it('reads any bytes, and leaves no carriage return', () => {
  const property = fc.property(fc.uint8Array(), (bytes) => !decodeText(bytes).includes('\r'));
  fc.assert(property, { seed: 9, numRuns: 500 });
});
