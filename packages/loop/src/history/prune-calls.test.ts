import type { Model } from '@toolspan/provider';
import { factoryTool } from '@toolspan/tools-generics';
import { expect, it } from 'vitest';
import { createAgent } from '../index.ts';

const nested = (depth) => `${'{"a":'.repeat(depth)}1${'}'.repeat(depth)}`;

function modelSaying(...parts): Model {
  return {
    id: 'deep',
    async *stream() {
      const usage = { inputTokens: 0, outputTokens: 0, cachedInputTokens: 0 };
      yield {
        type: 'finish',
        message: { role: 'assistant', content: [parts.shift()] },
        finishReason: 'stop',
        usage,
      };
    },
  };
}

it.each([
  [64, undefined],
  [65, 'invalid_input'],
  [20_000, 'invalid_input'],
])('goes on after a call that is nested %i deep', async (depth, code) => {
  const tools = [factoryTool('f', () => 1)];
  const call = { type: 'call', id: 'c', name: 'f', input: JSON.parse(nested(depth)) };
  const text = (value) => ({ type: 'text', text: value });
  const selection = text(`{"useTools":[{"name":"f","input":${nested(depth)}}]}`);
  for (const options of [
    { model: modelSaying(call, text('Done.')) },
    { model: modelSaying(selection, text('{"answer":"Done."}')), selection: 'structured' as const },
  ]) {
    const result = await createAgent({ ...options, tools }).run('Go');
    expect([result.error, result.text, result.usedTools[0].error?.code]).toEqual([undefined, 'Done.', code]);
  }
});
