import { setTimeout as sleep } from 'node:timers/promises';
import type { Model } from '@toolspan/provider';
import { runWorker } from '@toolspan/temporal/worker';

const [address = '', latencyMs, slots] = process.argv.slice(2);
const model: Model = {
  id: 'fixed-latency',
  async *stream() {
    await sleep(Number(latencyMs));
    yield {
      type: 'finish',
      message: { role: 'assistant', content: [{ type: 'text', text: 'Done.' }] },
      finishReason: 'stop',
      usage: { inputTokens: 5, outputTokens: 2, cachedInputTokens: 0 },
    };
  },
};

await runWorker({
  address,
  model: () => model,
  concurrency: Number(slots),
  onLog: console.error,
  onReady: () => process.send?.('ready'),
});
