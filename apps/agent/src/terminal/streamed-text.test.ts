import fc from 'fast-check';
import { expect, it } from 'vitest';
import { MarkdownStream } from './markdown.ts';
import { plain, plainStream } from './plain-text.ts';

const piecesOf = (text, size) => text.match(new RegExp(`[^]{1,${size}}`, 'g')) ?? [];
const textOf = (...parts) =>
  fc.array(fc.constantFrom(...parts), { maxLength: 16, size: 'max' }).map((all) => all.join(''));

function render(pieces) {
  const stream = new MarkdownStream();
  const shown = pieces.map((piece) => {
    stream.push(piece);
    return stream.take().complete;
  });
  return shown.join('') + stream.take(true).complete;
}

it('gives the same plain text for broken sequences, in whole characters, at any split', () => {
  const text = textOf(...'\x1b[]P\\\x07\x9b\x9c\x9d1;m( \n\r😀\u202e');
  const property = fc.property(text, fc.integer({ min: 1, max: 4 }), (whole, size) => {
    const clean = plainStream();
    const shown = [...piecesOf(whole, size).map((piece) => clean(piece)), clean()];
    expect(shown.join('')).toBe(plain(whole));
    for (const piece of shown) expect(piece.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Cs}\u202e]/u);
  });
  fc.assert(property, { seed: 3, numRuns: 1000 });
});

it('shows each letter of any Markdown once, in order', () => {
  const text = textOf(...'αβγ\n\n *`[]()', '    ', '- ', '1. ', '> ', '```\n', '[x]: /a\n\n', '<b>', '---\n');
  const letters = (given) => given.replace(/[^α-γ]/g, '');
  const property = fc.property(text, fc.integer({ min: 1, max: 9 }), (whole, size) => {
    expect(letters(render(piecesOf(whole, size)))).toBe(letters(whole));
  });
  fc.assert(property, { seed: 3, numRuns: 500 });
});

it.each([
  ['a list of years', '1999. Founded\n2024. Sold'],
  ['quotes nested 20,000 deep', '>'.repeat(20_000)],
  ['emphasis that never closes', '*a '.repeat(30_000).trim()],
])('shows %s as typed', (_, text) => {
  expect(render([text])).toBe(`${text}\n`);
});

it('lines up a table of wide characters', () => {
  expect(render(['| 東京 | b |\n|---|---|\n| Oslo | 2 |'])).toBe('東京  b\n────  ─\nOslo  2\n');
});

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
  const lines = (pieces) => render(pieces).split('\n').filter(Boolean);
  const property = fc.property(fc.uniqueArray(block), fc.integer({ min: 1, max: 9 }), (blocks, size) => {
    const text = blocks.join('\n\n');
    expect(lines(piecesOf(text, size))).toEqual(lines([text]));
  });
  fc.assert(property, { seed: 5 });
});
