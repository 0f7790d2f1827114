import { describe, expect, it } from 'vitest';
import { isRight } from './score.ts';

const inputSchema = { type: 'object', properties: { city: { type: 'string' }, days: { type: 'integer' } } };
const sample = {
  id: 'parallel_0',
  messages: [],
  tools: [{ name: 'weather', description: '', inputSchema }],
  expected: [
    { weather: { city: ['Oslo', 'New York'], days: [1, ''] } },
    { weather: { city: ['Oslo'], days: [1, ''] } },
  ],
};
const calls = (...inputs) => inputs.map((input) => ({ name: 'weather', input }));

describe('the score of a case', () => {
  it.each([
    [[{ city: 'oslo' }, { city: 'new-york', days: 1 }], true, true],
    [[{ city: 'Oslo' }, { city: 'Oslo', days: '1' }], true, false],
    [[{ city: 'Oslo' }], false, false],
    [[{ city: 'New York' }, { city: 'New York' }], false, false],
    [[{ city: 'Oslo' }, { city: 'Oslo', unit: 'C' }], false, false],
    [[{ city: 'Oslo' }, { days: 1 }], false, false],
  ])('for %j is %s with repair and %s without', async (inputs, on, off) => {
    const made = calls(...inputs);
    expect([await isRight(sample, made, true), await isRight(sample, made, false)]).toEqual([on, off]);
  });
});
