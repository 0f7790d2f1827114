import fc from 'fast-check';
import { expect, it } from 'vitest';
import { MarkdownStream } from './markdown.ts';
import { plain, plainStream } from './plain-text.ts';

const piecesOf = (text, size) => text.match(new RegExp(`[^]{1,${size}}`, 'g')) ?? [];

it('removes the same escape codes however the text is split', () => {
  const part = fc.constantFrom(
    'a',
    '\n',
    '\r',
    '\x07',
    '\x1b[1;31m',
    '\x1b[?25l',
    '\x1b]0;title\x07',
    '\x1b]8;;url\x1b\\',
    '\x1bc',
  );
  const property = fc.property(fc.array(part), fc.integer({ min: 1, max: 5 }), (parts, size) => {
    const expected = parts.filter((text) => text === 'a' || text === '\n').join('');
    expect(plain(parts.join(''))).toBe(expected);
    expect(piecesOf(parts.join(''), size).map(plainStream()).join('')).toBe(expected);
  });
  fc.assert(property, { seed: 4 });
});

it('renders the same Markdown however the text is split', () => {
  const block = fc.constantFrom(
    '# Title',
    'Some *text*\nhere.',
    '- a\n- b',
    '1. x\n\n2. y',
    '```js\na\n\nb\n```',
    '> quote',
    '| a | b |\n|---|---|\n| 1 | 2 |',
    '[x]: /link',
  );
  const render = (pieces) => {
    const stream = new MarkdownStream();
    const shown = pieces.map((piece) => {
      stream.push(piece);
      return stream.take().complete;
    });
    return (shown.join('') + stream.take(true).complete).split('\n').filter(Boolean);
  };
  const property = fc.property(fc.uniqueArray(block), fc.integer({ min: 1, max: 9 }), (blocks, size) => {
    const text = blocks.join('\n\n');
    expect(render(piecesOf(text, size))).toEqual(render([text]));
  });
  fc.assert(property, { seed: 5 });
});
