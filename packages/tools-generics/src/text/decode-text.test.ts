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
