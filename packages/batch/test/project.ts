import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { textOf } from '@toolspan/tools-generics';
import { onTestFinished } from 'vitest';
import { promptJob, runBatch } from '../src/index.ts';

/** A batch over this input. Its model repeats each prompt, unless `answer` says otherwise. */
export function project(content, name = 'in.csv') {
  const folder = mkdtempSync(join(tmpdir(), 'batch-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [input, out] = [join(folder, name), join(folder, 'out.jsonl')];
  writeFileSync(input, content);
  const asked = [];

  function run({ prompt = '{{ city }}', answer = (text) => text, ...options } = {}) {
    const model = {
      id: 'echo',
      async *stream({ messages }) {
        asked.push(textOf(messages[0]));
        const message = { role: 'assistant', content: [{ type: 'text', text: await answer(asked.at(-1)) }] };
        yield {
          type: 'finish',
          message,
          finishReason: 'stop',
          usage: { inputTokens: 7, outputTokens: 3, cachedInputTokens: 0 },
        };
      },
    };
    return runBatch({ input, out, job: promptJob(prompt, { model }), concurrency: 1, ...options });
  }

  const results = () =>
    readFileSync(out, 'utf8')
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line));
  return { folder, input, out, asked, run, results };
}
