// pnpm bench local-speed [FILE.gguf]
//
// The embedded model beside llama.cpp's own server (TOOLSPAN_LLAMA_SERVER, else `llama-server` on the PATH),
// on one file with the same number of threads (TOOLSPAN_THREADS, else all cores). By default the file is
// SmolLM2-135M, kept in TOOLSPAN_TEST_MODELS. The two take turns. Each round starts a new conversation, whose
// first words differ so that no cache helps, and then takes a second step in it, where the cache should.
// No tools are offered, since each side would write them into the prompt in its own way. The two builds of
// llama.cpp may differ in version and compiler flags, and that is part of the ratio.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { availableParallelism, tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Model } from '@toolspan/provider';
import { local } from '@toolspan/provider-local';
import { openaiChat } from '@toolspan/provider-openai';
import type { Message } from '@toolspan/tools-generics';
import getPort from 'get-port';
import { interleave, median, printTable, spread } from '../report.ts';

const ROUNDS = 5;
const WINDOW = 2048;
const SMALL_MODEL = 'HuggingFaceTB/SmolLM2-135M-Instruct';
const NOTES = Array.from(
  { length: 20 },
  (_, day) => `On day ${day + 1} the keeper saw ${day * 3} ships.`,
).join(' ');

const modelsDir = process.env.TOOLSPAN_TEST_MODELS ?? join(tmpdir(), 'toolspan-test-models');
const threads = Number(process.env.TOOLSPAN_THREADS || availableParallelism());
const [named] = process.argv.slice(2);
const file = named ?? join(modelsDir, `${SMALL_MODEL}.gguf`);
const embedded = await local(named ?? SMALL_MODEL, { modelsDir, threads, contextWindow: WINDOW });

const port = await getPort({ host: '127.0.0.1' });
const baseURL = `http://127.0.0.1:${port}/v1`;
const settings = { model: file, host: '127.0.0.1', port, threads, 'ctx-size': WINDOW, parallel: 1, temp: 0 };
const server = spawn(
  process.env.TOOLSPAN_LLAMA_SERVER ?? 'llama-server',
  Object.entries(settings).flatMap(([flag, value]) => [`--${flag}`, String(value)]),
  // A build with a BLAS library has a second pool of threads.
  { stdio: 'ignore', env: { ...process.env, MKL_NUM_THREADS: `${threads}`, OMP_NUM_THREADS: `${threads}` } },
);
try {
  await once(server, 'spawn');
  while (!(await fetch(`${baseURL}/health`).catch(() => undefined))?.ok) {
    if (server.exitCode !== null || server.signalCode)
      throw new Error(`llama-server could not load ${file}.`);
    await sleep(100);
  }
  const contenders = {
    ours: converser(embedded),
    theirs: converser(openaiChat('model', { baseURL, apiKey: null })),
  };
  await interleave(1, contenders);
  const { ours, theirs } = await interleave(ROUNDS, contenders);

  const row = (title: string, key: keyof (typeof ours)[number], unit: string, target: string) => {
    const [a, b] = [ours.map((sample) => sample[key]), theirs.map((sample) => sample[key])];
    return [title, spread(a, unit), spread(b, unit), (median(a) / median(b)).toFixed(2), target];
  };
  printTable(
    `Embedded model, ${basename(file)}, ${threads} thread(s)`,
    ['', 'in process', 'llama-server', 'ratio', 'target'],
    [
      row('first step: tokens read', 'firstRead', 'tokens', 'about 1'),
      row('first step: time to first token', 'firstWait', 'ms', '≤ 1.25'),
      row('writing', 'speed', 'tokens/s', '≥ 0.8'),
      row('second step: tokens read', 'secondRead', 'tokens', '≤ 1.25'),
      row('second step: time to first token', 'secondWait', 'ms', '≤ 1.25'),
    ],
  );
} finally {
  server.kill();
  await embedded.close?.();
}

function converser(model: Model) {
  let round = 0;
  return async () => {
    const opening = user(`${++round}. ${NOTES} Write a long story about the keeper.`);
    const first = await step(model, [opening], 48);
    const second = await step(model, [opening, first.message, user('Now give it a title.')], 4);
    return {
      firstRead: first.read,
      firstWait: first.wait,
      speed: first.speed,
      secondRead: second.read,
      secondWait: second.wait,
    };
  };
}

async function step(model: Model, messages: Message[], maxOutputTokens: number) {
  const started = performance.now();
  const times: number[] = [];
  for await (const event of model.stream({ system: 'You tell stories.', messages, maxOutputTokens })) {
    if (event.type === 'text_delta') times.push(performance.now());
    if (event.type !== 'finish') continue;
    const { inputTokens, cachedInputTokens, outputTokens } = event.usage;
    const [first = Number.NaN, last = Number.NaN] = [times[0], times.at(-1)];
    const speed = ((outputTokens - 1) * 1000) / (last - first);
    return { message: event.message, read: inputTokens - cachedInputTokens, wait: first - started, speed };
  }
  throw new Error(`${model.id} did not finish its reply.`);
}

function user(text: string): Message {
  return { role: 'user', content: [{ type: 'text', text }] };
}
