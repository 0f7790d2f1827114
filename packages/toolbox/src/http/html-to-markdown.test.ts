import fc from 'fast-check';
import { expect, test } from 'vitest';
import { htmlToMarkdown } from './html-to-markdown.ts';

const convert = (html: string) => htmlToMarkdown(html, new URL('https://tea.test/a/b'));

test.each([
  ['<pre>a<br>  b<button>Copy</button></pre>', '```\na\n  b\n```'],
  ['<pre><div>a</div><div>b</div></pre>', '```\na\nb\n```'],
  ['<pre>```\n~~~~</pre>', '````\n```\n~~~~\n````'],
  ['<table><tr><td>1</td><td><pre>if a:\n  b</pre></td></tr></table>', '1\n\n```\nif a:\n  b\n```'],
  ['<head><base href="/docs/"></head><a href="api">API</a>', '[API](https://tea.test/docs/api)'],
])('%j becomes %j', (html, markdown) => {
  expect(convert(html)).toBe(markdown);
});

test('a page with too many tags gives its words, without its scripts', () => {
  expect(convert(`<script>track()</script>a${'<br>'.repeat(200_000)}b`)).toBe('a b');
});

test('tag soup loses no word, and shows no script', () => {
  const tags =
    'p div pre code a b em h1 ul ol li table tr td th thead caption blockquote br hr img x-y'.split(' ');
  const piece = fc.oneof(
    fc.constantFrom(...tags.flatMap((tag) => [`<${tag}>`, `</${tag}>`])),
    fc.constantFrom('<a href="/x">', '<a href="http://[">', '<ol start="x">', '<script>hidden</script>'),
    fc.constantFrom('<!-- hidden -->', '&amp;', '&#xD800;', '| ', '```', '\n', '\0', '< ', '$&'),
    fc.constant('WORD'),
  );
  const keepsWords = fc.property(fc.array(piece, { maxLength: 30, size: 'max' }), (pieces) => {
    const markdown = convert(pieces.map((text, at) => text.replace('WORD', `w${at}w`)).join(''));
    expect(markdown).not.toContain('hidden');
    for (const [at, text] of pieces.entries()) if (text === 'WORD') expect(markdown).toContain(`w${at}w`);
  });
  fc.assert(keepsWords, { seed: 7, numRuns: 300 });
});
