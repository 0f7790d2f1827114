import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { folderWith, project } from './project.ts';

const joined = (pieces: string[], maxLength: number) =>
  fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength }).map((all) => all.join(''));

function searchers() {
  const cwd = folderWith();
  const both = [project({}, { cwd }), project({}, { cwd, env: {} })];
  return {
    cwd,
    async expectSame(input: object) {
      const [withRipgrep, without] = await Promise.all(both.map(({ call }) => call('file_rg', input)));
      // ripgrep takes a few patterns that JavaScript refuses with a message.
      if (without.error?.code !== 'invalid_input') expect(without.output).toBe(withRipgrep.output);
    },
  };
}

test('a pattern finds the same lines with ripgrep and without', async () => {
  const { cwd, expectSame } = searchers();
  const content = joined(['a', 'B', '1', ' ', '\t', '-', '(', '.', '\n', '\r\n', '\u2028', '😀'], 40);
  const atoms = ['a', 'b', '.', '\\.', '\\(', '\\-', '[a-b]', '\\d', '\\w', '\\S', '😀', '(a|1)', '(?P<n>B)'];
  const classes = ['alpha', 'digit', 'punct', 'upper', 'blank'].map((name) => `[[:${name}:]]`);
  const pattern = fc.tuple(
    fc.constantFrom('', '', '(?i)', '^', '(?s)', '\\b'),
    joined(
      [...atoms, ...classes].flatMap((atom) => [atom, atom, `${atom}+`, `${atom}{2}`]),
      2,
    ),
    fc.constantFrom('', '', '$', '|1', '\\b'),
  );
  const agrees = fc.asyncProperty(content, pattern, async (text, parts) => {
    fc.pre(!(parts[1].includes('\\-') && /😀|\.|\\S/.test(parts[1])));
    writeFileSync(join(cwd, 'a'), text);
    await expectSame({ pattern: parts.join('') });
  });
  await fc.assert(agrees, { seed: 9, numRuns: 40 });
});

test('ignore files hide the same files with ripgrep and without', async () => {
  const { cwd, expectSame } = searchers();
  for (const folder of ['.git', 'a/b', 'b/a', 'inner/.git'])
    mkdirSync(join(cwd, folder), { recursive: true });
  for (const file of ['x.c', 'a/x.c', 'a/y', 'a/b/y', 'a.c', 'b/a/x.c', 'b/y', 'inner/y'])
    writeFileSync(join(cwd, file), 'needle');
  writeFileSync(join(cwd, '.ignore'), 'a.c');
  const rule = fc
    .tuple(
      fc.constantFrom('', '', '!', '/', '!/', '**/'),
      fc.constantFrom('a', 'b', 'y', '*.c', '*', 'a/b', 'a/*', 'a/**', '?', '[ab]'),
      fc.constantFrom('', '', '/', ' '),
    )
    .map((parts) => parts.join(''));
  const rules = fc.array(rule, { maxLength: 3 });
  const agrees = fc.asyncProperty(rules, rules, async (top, below) => {
    writeFileSync(join(cwd, '.gitignore'), top.join('\n'));
    writeFileSync(join(cwd, 'a/.gitignore'), below.join('\n'));
    await expectSame({ pattern: 'needle' });
  });
  await fc.assert(agrees, { seed: 10, numRuns: 40 });
});
