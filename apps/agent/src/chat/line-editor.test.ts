import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import fc from 'fast-check';
import { afterAll, expect, it, vi } from 'vitest';
import { lineEditor } from './line-editor.ts';

const folder = mkdtempSync(join(tmpdir(), 'toolspan-'));
afterAll(() => rmSync(folder, { recursive: true }));

/** The inputs that the editor gives for these keys, when they come `size` bytes at a time. */
async function inputsFor(keys, size) {
  const [input, output] = [new PassThrough(), Object.assign(new PassThrough().resume(), { isTTY: true })];
  vi.spyOn(process, 'stdin', 'get').mockReturnValue(input);
  vi.spyOn(process, 'stderr', 'get').mockReturnValue(output);
  const read = lineEditor(join(folder, 'history'), () => ['/help'], new AbortController().signal);
  const inputs = [];
  const reading = (async () => {
    for (let line = await read(); line !== undefined; line = await read()) inputs.push(line);
  })();
  const bytes = Buffer.from(keys);
  for (let at = 0; at < bytes.length; at += size) {
    input.write(bytes.subarray(at, at + size));
    await setImmediate();
  }
  input.end();
  await reading;
  vi.restoreAllMocks();
  return inputs;
}

it('gives each typed line and each paste as it was, however the keys arrive', async () => {
  const textOf = (units) => fc.string({ unit: fc.constantFrom(...units), minLength: 1, maxLength: 8 });
  const typed = textOf('a é東😀/').map((text) => ({ text, keys: text }));
  const pasted = textOf('a é😀/\t\n\n⏎').map((text) => ({
    text,
    keys: `\x1b[200~${text.replaceAll('\n', '\r')}\x1b[201~`,
  }));
  const entries = fc.array(fc.oneof(typed, pasted), { maxLength: 4 });
  const property = fc.asyncProperty(entries, fc.integer({ min: 1, max: 40 }), async (all, size) => {
    const keys = all.map((entry) => `${entry.keys}\r`).join('');
    expect(await inputsFor(keys, size)).toEqual(all.map((entry) => entry.text));
  });
  await fc.assert(property, { seed: 7, numRuns: 100 });
});
