import { type BatchEvent, callJob, promptJob, runBatch } from '@toolspan/batch';
import type { Model } from '@toolspan/provider';
import { ToolRegistry, wrapMCPTool } from '@toolspan/tools-generics';

export interface Measures {
  done: number;
  cpuMs: number;
  againMs: number;
  liveBytes: number;
  peakBytes: number;
}

const [kind, input = '', out = ''] = process.argv.slice(2);
const model: Model = {
  id: 'instant',
  async *stream() {
    yield {
      type: 'finish',
      message: { role: 'assistant', content: [{ type: 'text', text: 'The river of that city.' }] },
      finishReason: 'stop',
      usage: { inputTokens: 20, outputTokens: 6, cachedInputTokens: 0 },
    };
  },
};
const lookUp = wrapMCPTool({
  name: 'look_up',
  inputSchema: { type: 'object', properties: { id: { type: 'integer' }, city: { type: 'string' } } },
  handler: (given) => given,
});
const job =
  kind === 'run'
    ? promptJob('Which river runs through {{ city }}?', { model })
    : callJob('look_up', { registry: new ToolRegistry([lookUp]) });

let liveBytes = 0;
function onEvent({ type, summary }: BatchEvent): void {
  if (type !== 'row_end' || summary.left) return;
  // Buffers are freed one collection late.
  for (const _ of [1, 2]) globalThis.gc?.();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  liveBytes = heapUsed + arrayBuffers;
}

async function timed(): Promise<{ done: number; cpuMs: number }> {
  const before = process.cpuUsage();
  const { done } = await runBatch({ input, out, job, concurrency: 16, onEvent });
  const { user, system } = process.cpuUsage(before);
  return { done, cpuMs: (user + system) / 1000 };
}

const first = await timed();
const peakBytes = process.resourceUsage().maxRSS * 1024;
console.log(
  JSON.stringify({ ...first, againMs: (await timed()).cpuMs, liveBytes, peakBytes } satisfies Measures),
);
