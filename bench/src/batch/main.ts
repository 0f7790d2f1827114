// Whether a batch's time grows with its rows and its memory does not.
//
// Each size runs in a process of its own, over a CSV file, with 16 rows side by side and results written to disk.
// The model answers at once from memory, so all the time is the batch's and the loop's. The time is CPU time, from
// the first read of the input to the last line. "Live" memory is the heap and buffers after a full collection, at
// the last row; "peak" is the process's largest resident size, which also holds garbage. "Again" is the same command
// on the finished file.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { printTable } from '../report.ts';
import type { Measures } from './one-batch.ts';

const SIZES = [10_000, 30_000, 100_000];
const folder = mkdtempSync(join(tmpdir(), 'toolspan-bench-'));

function measure(kind: string, rows: number): Measures {
  const input = join(folder, `${rows}.csv`);
  const lines = Array.from({ length: rows }, (_, index) => `${index},City ${index},"A note, with a comma"\n`);
  writeFileSync(input, `id,city,note\n${lines.join('')}`);
  const program = fileURLToPath(new URL('one-batch.js', import.meta.url));
  const args = ['--expose-gc', program, kind, input, join(folder, `${kind}-${rows}.jsonl`)];
  return JSON.parse(execFileSync(process.execPath, args, { encoding: 'utf8' }));
}

try {
  const table = ['run', 'call'].flatMap((kind) => {
    const all = SIZES.map((rows) => measure(kind, rows));
    const [first] = all as [Measures];
    return all.map(({ done, cpuMs, againMs, liveBytes, peakBytes }) => [
      kind,
      done,
      `${Math.round((1000 * cpuMs) / done)} µs`,
      (cpuMs / done / (first.cpuMs / first.done)).toFixed(2),
      `${(liveBytes / 1e6).toFixed(1)} MB`,
      (liveBytes / first.liveBytes).toFixed(2),
      `${Math.round(peakBytes / 1e6)} MB`,
      `${Math.round(againMs)} ms`,
    ]);
  });
  printTable(
    'Batches in process',
    [
      'each row',
      'rows',
      'time a row',
      'ratio (target ≤ 1.2)',
      'live memory',
      'ratio (target ≤ 1.2)',
      'peak',
      'again',
    ],
    table,
  );
} finally {
  rmSync(folder, { recursive: true });
}
