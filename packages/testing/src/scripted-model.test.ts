import { expect, it } from 'vitest';
import { scriptedModel } from './index.ts';

it('keeps each request as it came, though the history grows', async () => {
  const model = scriptedModel(['Hello.']);
  const messages = [];
  for await (const event of model.stream({ messages }))
    if (event.type === 'finish') messages.push(event.message);
  expect([messages.length, model.requests[0].messages.length]).toEqual([1, 0]);
  await expect(model.stream({ messages }).next()).rejects.toThrow('no reply for request 2');
});
