import { expect, it } from 'vitest';
import { compileTemplate } from '../internal.ts';

const render = (text) => compileTemplate(text).render({ words: 'foo bar baz qux', prices: [2, 10.5, 1] });

it.each([
  ['words | truncate(9)', 'foo...'],
  ['words | truncate(9, true)', 'foo ba...'],
  ['words | truncate(11)', 'foo bar baz qux'],
  ['words | truncate(length=9, end="…", leeway=0)', 'foo bar…'],
  ['unset | truncate', ''],
  ['words | wordcount', '4'],
  ['3.14159 | round(2)', '3.14'],
  ['prices | sum', '13.5'],
  ['prices | min', '1'],
  ['prices | max', '10.5'],
])('fills %s in as Jinja does', (expression, text) => {
  expect(render(`{{ ${expression} }}`)).toBe(text);
});

it.each([
  ['words | round', 'needs a number'],
  ['prices | sum(attribute="net")', 'has no argument attribute'],
])('refuses %s', (expression, reason) => {
  expect(() => render(`{{ ${expression} }}`)).toThrow(reason);
});
