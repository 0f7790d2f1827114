import { expect, it } from 'vitest';
import { startModelServer } from './model-server.ts';
import { runContender } from './run-contender.ts';
import { resultOf } from './work.ts';

it.each([undefined, 'responses' as const])('toolspan does the work on the format %s', async (format) => {
  const sample = await runContender(process.execPath, 'toolspan', { tools: 3, steps: 4, format });
  expect(Object.values(sample).map(Number.isFinite)).toEqual([true, true, true, true]);
});

const WORK = { tools: 2, steps: 1 };
const first = { stream: true, tools: [{}, {}], messages: [] };
const second = { ...first, messages: [{ role: 'tool', content: resultOf(WORK, 1) }] };

it.each([
  ['the number of requests', [first]],
  ['the results in request 2', [first, first]],
  ['the tools in request 2', [first, { ...second, tools: [{}] }]],
  ['streaming', [first, { ...second, stream: false }]],
  ['result 1', [first, { ...second, messages: [{ role: 'tool', content: 'Invalid input' }] }]],
])('a run does not count if it is wrong in %s', async (fault, bodies) => {
  const server = await startModelServer(WORK);
  try {
    for (const body of bodies) {
      await (await fetch(server.baseURL, { method: 'POST', body: JSON.stringify(body) })).text();
    }
    expect(server.check).toThrow(fault);
  } finally {
    server.close();
  }
});
