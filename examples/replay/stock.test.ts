import { fileURLToPath } from 'node:url';
import { loadPytool } from '@toolspan/loaders';
import { createAgent } from '@toolspan/loop';
import { replayModel } from '@toolspan/testing';
import { expect, onTestFinished, test } from 'vitest';

test('the agent looks up the stock', async () => {
  const model = replayModel(new URL('stock.recording.json', import.meta.url));
  const tools = [await loadPytool(fileURLToPath(new URL('stock.py', import.meta.url)))];
  const agent = createAgent({ model, tools, system: model.run.system });
  onTestFinished(() => agent.registry.close());

  const { usedTools } = await agent.run(model.run.prompt);
  model.verify();
  expect(usedTools).toMatchObject([{ tool: 'count_stock', output: 4 }]);
});
