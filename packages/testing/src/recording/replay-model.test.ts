import { join } from 'node:path';
import { expect, it } from 'vitest';
import { replayModel } from '../index.ts';

it('replays a recording of version 1, with its folder where it is now', async () => {
  const model = replayModel(new URL('fixtures/version-1.json', import.meta.url));
  const messages = [{ role: 'user', content: [{ type: 'text', text: model.run.prompt }] }];
  const events = [];
  for await (const event of model.stream({ system: `Work in ${process.cwd()}.`, messages }))
    events.push(event);
  model.verify();
  expect(join(events[0].text)).toBe(join(`See ${process.cwd()}`, 'notes.md'));
  expect(events[1]).toMatchObject({ type: 'finish', finishReason: 'stop', usage: { inputTokens: 12 } });
});
