import { expect, it } from 'vitest';
import { runsOf, usageOf } from './timeline.ts';

const at = (ms, entry) => ({ ...entry, time: new Date(ms).toISOString() });
const usage = { inputTokens: 10, outputTokens: 2, cachedInputTokens: 0 };
const start = { type: 'run_start', model: 'm' };
const step = (...ids) => ({
  type: 'message',
  message: { role: 'assistant', content: ids.map((id) => ({ type: 'call', id, name: 'f', input: {} })) },
  durationMs: 100,
  usage,
});
const result = (callId, durationMs) => ({
  type: 'message',
  message: { role: 'tool', callId, name: 'f', content: [] },
  durationMs,
});

it('puts each result with its call, in whatever order they finished', () => {
  const [run] = runsOf([
    at(0, start),
    at(100, step('a', 'b', 'c')),
    at(110, result('b', 10)),
    at(150, result('a', 50)),
  ]);
  expect(run.steps[0]).toMatchObject({ start: 0, durationMs: 100 });
  expect(run.steps[0].calls.map((call) => call.result?.durationMs)).toEqual([50, 10, undefined]);
});

it('keeps a run that died apart from the next, and still counts its tokens', () => {
  const runs = runsOf([
    at(0, start),
    at(100, step('a')),
    at(9000, { type: 'edit', reason: 'mended', history: [] }),
    at(9000, start),
    at(9100, step()),
    at(9100, { type: 'run_end', stopReason: 'stop', usage: { ...usage, inputTokens: 25 } }),
    at(9900, { type: 'edit', reason: 'summary', history: [] }),
  ]);
  expect(
    runs.map((run) => [run.model, run.end - run.start, run.moments.map((moment) => moment.kind)]),
  ).toEqual([
    ['m', 100, ['step', 'edit']],
    ['m', 100, ['step']],
    [undefined, 0, ['edit']],
  ]);
  expect(usageOf(runs).inputTokens).toBe(35);
});
