import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fixture, scratchProject } from './scratch-project.ts';

const runs = { seed: 7, numRuns: Number(process.env.RUNS ?? 200) };
const PIECES = [
  ...'{ } [ ] , : " \\ /* // null 1e999 -1 0.5 "deny" "limits" "__proto__" "\\ud800" ""'.split(' '),
  '\n',
  '\0',
];

/** The text with a few pieces put in or cut out. */
function damaged(text: string): fc.Arbitrary<string> {
  const edit = fc.tuple(fc.nat(text.length), fc.constantFrom('', ...PIECES), fc.nat(12));
  return fc
    .array(edit, { minLength: 1, maxLength: 3 })
    .map((edits) =>
      edits.reduce((now, [at, put, cut]) => now.slice(0, at) + put + now.slice(at + cut), text),
    );
}

test('any settings file is read into settings of the right types, or refused with its line', async () => {
  const { open, write } = scratchProject();
  const fields = fc.constantFrom(
    'version',
    'model',
    'deny',
    'allowDirs',
    'limits',
    'maxSteps',
    '__proto__',
    '',
  );
  const value = fc.oneof(
    fc.jsonValue(),
    fc.array(fc.string()),
    fc.dictionary(fields, fc.jsonValue(), { maxKeys: 2 }),
  );
  const texts = fc.oneof(
    damaged(readFileSync(fixture('settings-v1.json'), 'utf8')),
    fc.dictionary(fields, value, { maxKeys: 2 }).map((json) => JSON.stringify(json)),
  );
  const property = fc.asyncProperty(texts, async (text) => {
    write({ '../state/settings.json': text });
    await open({ only: true }).then(
      ({ settings: { allow, ask, deny, allowDirs, limits } }) => {
        expect([allow, ask, deny, allowDirs].flat().filter((each) => typeof each !== 'string')).toEqual([]);
        expect(Object.values(limits).filter((each) => !(Number.isFinite(each) && each >= 0))).toEqual([]);
      },
      (error) =>
        expect(error).toMatchObject({
          code: 'bad_usage',
          message: expect.stringMatching(/settings\.json:\d+: /),
        }),
    );
  });
  await fc.assert(property, runs);
});

test('a damaged trust file trusts the folder only while it is still JSON that names it', async () => {
  const { open, write, root, cwd } = scratchProject({ '.toolspan/settings.json': { allow: ['*'] } });
  await open({ only: true, askTrust: async () => true });
  const file = `../state/trust/${readdirSync(join(root, 'state/trust'))[0]}`;
  const texts = fc.oneof(damaged(readFileSync(join(cwd, file), 'utf8')), fc.json());
  const property = fc.asyncProperty(texts, async (text) => {
    write({ [file]: text });
    const { settings, skipped } = await open({ only: true });
    if (settings.allow.length) expect(JSON.parse(text)).toMatchObject({ version: 1, folder: cwd });
    else expect(skipped).toHaveLength(1);
  });
  await fc.assert(property, runs);
});
