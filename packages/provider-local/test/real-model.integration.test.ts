import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createAgent } from '@toolspan/loop';
import type { Model } from '@toolspan/provider';
import { openaiChat } from '@toolspan/provider-openai';
import { toolbox } from '@toolspan/toolbox';
import getPort from 'get-port';
import { afterAll, expect, it, onTestFinished, vi } from 'vitest';
import { local } from '../src/index.ts';
import { ask, scratch, user } from './toy-model.ts';

const NAME = 'HuggingFaceTB/SmolLM2-135M-Instruct';
const modelsDir = process.env.TOOLSPAN_TEST_MODELS ?? join(tmpdir(), 'toolspan-test-models');
const model = await local(NAME, { modelsDir });
afterAll(() => model.close?.());

/** Asks for a word that only a file holds, so that a right answer shows that the result reached the model. */
function askAboutFile(asked: Model) {
  const tools = [
    toolbox({ names: ['file_read'], cwd: scratch({ 'notes.txt': 'The password is marmalade.' }) }),
  ];
  const agent = createAgent({ model: asked, tools, maxSteps: 4, maxOutputTokens: 100 });
  return agent.run('What is the password, according to notes.txt?');
}

const answered = {
  stopReason: 'stop',
  usedTools: [
    {
      tool: 'file_read',
      input: { filename: 'notes.txt' },
      output: 'The password is marmalade.',
      repairs: [],
    },
  ],
  text: expect.stringMatching(/marmalade/i),
};

it('still knows things after its conversion, and says the same each time', async () => {
  const request = { messages: [user('What is the capital of France?')], maxOutputTokens: 12 };
  const { text } = await ask(model, request);
  expect(text).toMatch(/^The capital of France is Paris\./);
  expect((await ask(model, request)).text).toBe(text);
});

it('calls a real tool in process, and answers from its result', async () => {
  const run = await askAboutFile(model);
  expect(run).toMatchObject(answered);
  expect(run.usage.cachedInputTokens).toBeGreaterThan(run.usage.inputTokens * 0.4);
});

it("does the same over Chat Completions, on llama.cpp's own server", async () => {
  const port = await getPort({ host: '127.0.0.1' });
  const flags = [
    '--model',
    join(modelsDir, `${NAME}.gguf`),
    '--jinja',
    '--temp',
    '0',
    '--threads',
    '1',
    '--ctx-size',
    '2048',
  ];
  const template = join(import.meta.dirname, 'fixtures/tools-template.jinja');
  const server = spawn(
    process.env.TOOLSPAN_LLAMA_SERVER ?? 'llama-server',
    [...flags, '--chat-template-file', template, '--host', '127.0.0.1', '--port', String(port)],
    { stdio: 'ignore' },
  );
  onTestFinished(() => void server.kill('SIGKILL'));
  await once(server, 'spawn');
  const baseURL = `http://127.0.0.1:${port}/v1`;
  await vi.waitFor(async () => expect((await fetch(`${baseURL}/health`)).ok).toBe(true), {
    timeout: 120_000,
    interval: 200,
  });

  expect(await askAboutFile(openaiChat('smollm', { baseURL, apiKey: null }))).toMatchObject(answered);
});
