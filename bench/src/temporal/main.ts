// What a second worker adds to a batch on Temporal. Usage: pnpm bench temporal [PATH-OF-THE-TEMPORAL-COMMAND]
//
// A dev server and the workers run on this machine. The model answers each request after a fixed second, and each
// worker takes four requests at a time, as if that were all its key or its hardware allowed. The same rows run with
// one worker and then with two, after a small batch that warms them up. The ideal is what those slots allow.
import { type ChildProcess, fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runBatch } from '@toolspan/batch';
import { connectTemporal } from '@toolspan/temporal';
import getPort from 'get-port';
import { percent, printTable } from '../report.ts';

const ROWS = 64;
const LATENCY_MS = 1000;
const SLOTS = 4;
const folder = mkdtempSync(join(tmpdir(), 'toolspan-bench-'));
const children: ChildProcess[] = [];

async function startServer(command: string): Promise<string> {
  const port = await getPort({ host: '127.0.0.1' });
  const flags = `--headless --ip 127.0.0.1 --port ${port} --dynamic-config-value frontend.enableServerVersionCheck=false`;
  const env = { ...process.env, TEMPORAL_VERSION_CHECK_DISABLED: '1' };
  const server = spawn(command, ['server', 'start-dev', ...flags.split(' ')], {
    env,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  children.push(server);
  await once(server, 'spawn');
  // It prints its address once it is ready.
  await once(server.stdout, 'data');
  return `127.0.0.1:${port}`;
}

async function addWorker(address: string): Promise<void> {
  const worker = fork(new URL('one-worker.js', import.meta.url), [address, `${LATENCY_MS}`, `${SLOTS}`]);
  children.push(worker);
  await once(worker, 'message');
}

async function secondsFor(address: string, rows: number): Promise<number> {
  const own = mkdtempSync(join(folder, 'batch-'));
  const [input, out] = [join(own, 'in.csv'), join(own, 'out.jsonl')];
  writeFileSync(input, `n\n${Array.from({ length: rows }, (_, index) => `${index}\n`).join('')}`);
  const cluster = await connectTemporal({ address, out });
  const job = await cluster.promptJob('Row {{ n }}');
  const started = performance.now();
  const { done } = await runBatch({ input, out, job, concurrency: 24 }).finally(cluster.close);
  if (done !== rows) throw new Error(`Only ${done} of ${rows} rows were done.`);
  return (performance.now() - started) / 1000;
}

try {
  const address = await startServer(process.argv[2] ?? process.env.TOOLSPAN_TEST_TEMPORAL ?? 'temporal');
  const times: number[] = [];
  for (const workers of [1, 2]) {
    await addWorker(address);
    await secondsFor(address, SLOTS * workers);
    times.push(await secondsFor(address, ROWS));
  }
  printTable(
    `${ROWS} rows on Temporal, against a model that takes ${LATENCY_MS} ms`,
    ['workers', 'time', 'rows a second', 'of the ideal', 'speed-up (target ≥ 1.7)'],
    times.map((seconds, index) => [
      index + 1,
      `${seconds.toFixed(1)} s`,
      (ROWS / seconds).toFixed(1),
      percent(ROWS / seconds, ((index + 1) * SLOTS * 1000) / LATENCY_MS),
      ((times[0] as number) / seconds).toFixed(2),
    ]),
  );
} finally {
  for (const child of children) child.kill('SIGKILL');
  rmSync(folder, { recursive: true });
}
