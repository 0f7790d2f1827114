import { ModelError } from '@toolspan/provider';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { Throttle } from '../src/index.ts';

vi.mock('node:timers/promises', () => ({
  setTimeout: (ms) => new Promise((resolve) => setTimeout(resolve, ms)),
}));
beforeEach(() => void vi.useFakeTimers({ now: 0 }));
afterEach(() => void vi.useRealTimers());

/** When, on a fake clock, three requests that start together reach a model whose first answer is `first`. */
async function arrivals(throttle, first = async function* () {}) {
  const times = [];
  const model = throttle.wrap({
    id: 'm',
    async *stream() {
      if (times.push(Date.now()) === 1) yield* first();
      yield { type: 'finish' };
    },
  });
  const ask = async () => {
    for await (const _ of model.stream({ messages: [] }));
  };
  const all = Promise.all([ask(), ask(), ask()]);
  await vi.runAllTimersAsync();
  await all;
  return times;
}

it('spaces requests by the rate', async () => {
  expect(await arrivals(new Throttle(60))).toEqual([0, 1000, 2000]);
});

it('holds every request after a 429, and then goes more slowly', async () => {
  const [, second, third] = await arrivals(new Throttle(60), async function* () {
    yield { type: 'retry', delayMs: 5000, rateLimited: true };
  });
  expect(second).toBeGreaterThanOrEqual(5000);
  expect(third - second).toBeGreaterThan(1000);
});

it('sends a request again after the model has given up on a 429', async () => {
  const refuse = () => {
    throw new ModelError('rate_limit', 'Slow down.');
  };
  expect(await arrivals(new Throttle(), refuse)).toHaveLength(4);
});
