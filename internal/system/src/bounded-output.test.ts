import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BoundedOutput } from './bounded-output.ts';

test('output keeps its ends in whole characters, however it arrives', () => {
  const characters = fc.array(fc.constantFrom('a', 'é', '€', '😀'), { maxLength: 40, size: 'max' });
  const keepsEnds = fc.property(characters, fc.integer({ min: 1, max: 50 }), (all, step) => {
    const whole = all.join('');
    const bytes = Buffer.from(whole);
    const output = new BoundedOutput(8);
    for (let at = 0; at < bytes.length; at += step) output.add(bytes.subarray(at, at + step));
    if (bytes.length <= 16) return void expect(output.text()).toBe(whole);
    const [head, note, tail] = output.text().split('\n');
    expect(note).toBe(`[${bytes.length - 16} of ${bytes.length} bytes left out]`);
    expect([whole.startsWith(head), whole.endsWith(tail)]).toEqual([true, true]);
    for (const end of [head, tail]) expect(Buffer.byteLength(end)).toBeGreaterThan(4);
  });
  fc.assert(keepsEnds, { seed: 1, numRuns: 500 });
});
