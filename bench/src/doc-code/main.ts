// TypeScript tools: `pnpm bench doc-code [ROUNDS]`.
//
// Start: `toolspan list --only --tools …` on 50 tools with a warm cache, as one file and as 50, beside
//   `node` on an empty module. Wall time of whole processes, taken in turn.
// Extraction: a new process writes the input and output schemas of the same 50 tools, once with
//   `generateSpecs`, and once with ts-json-schema-generator on the named types, its type check off (its
//   fastest setting). Each loads its own compiler. The first `toolspan list`, which also compiles and runs
//   the files, is shown for scale.
// Call: a loop that awaits `tool.execute()`, beside one that awaits the function, in this process.
//   CPU time, since a sample is shorter than a busy machine's pauses.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { loadToolFiles } from '@toolspan/doc-code/loader';
import { COMMAND } from '../command.ts';
import { interleave, median, printTable, spread } from '../report.ts';
import { TOOL_COUNT, writeTools } from './write-tools.ts';

const rounds = Number(process.argv[2] ?? 15);
const extract = fileURLToPath(new URL('extract.js', import.meta.url));
const folder = mkdtempSync(join(tmpdir(), 'toolspan-bench-'));

/** Times a process, and checks that its output names every tool. */
function timed(args: string[], { home = 'home', tools = TOOL_COUNT } = {}): number {
  // Extra certificates slow the start of every process alike, which would flatter the ratios.
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined, TOOLSPAN_HOME: join(folder, home) };
  const start = performance.now();
  const { stdout, stderr, status } = spawnSync(process.execPath, args, {
    cwd: folder,
    env,
    encoding: 'utf8',
  });
  const elapsed = performance.now() - start;
  const named = new Set(stdout.match(/(?<=find_parcels|Query)\d+/g)).size;
  if (status !== 0 || named !== tools) throw new Error(`${args.join(' ')} gave ${named} tools.\n${stderr}`);
  return elapsed;
}

function row(what: string, ours: number[], peer: string, theirs: number[], unit: string, target?: number) {
  const ratio = median(ours) / median(theirs);
  const verdict = target ? `≤ ${target}×: ${ratio <= target ? 'met' : 'missed'}` : '';
  return [what, spread(ours, unit), `${peer}: ${spread(theirs, unit)}`, `${ratio.toFixed(2)}×`, verdict];
}

function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

async function timeCalls(): Promise<Record<'bare' | 'execute', number[]>> {
  const [source] = await loadToolFiles([join(folder, 'many', 'tool0.ts')], {
    cacheDir: join(folder, 'calls'),
  });
  const tool = source?.tools[0];
  if (!tool) throw new Error(`The tool did not load: ${JSON.stringify(source?.problems)}`);
  const { use } = tool;
  const input = { depot: 'LDS', status: 'late' };
  const calls = 200_000;
  return interleave(41, {
    async bare() {
      const start = cpuMs();
      for (let call = 0; call < calls; call++) await use(input);
      return ((cpuMs() - start) * 1e6) / calls;
    },
    async execute() {
      const start = cpuMs();
      for (let call = 0; call < calls; call++) await tool.execute(input);
      return ((cpuMs() - start) * 1e6) / calls;
    },
  });
}

try {
  writeTools(folder);
  writeFileSync(join(folder, 'empty.mjs'), '');
  // The cache reads a file again if it was saved a moment before it was compiled, as users' files seldom are.
  await setTimeout(2100);
  const list = (path: string, home?: string) => timed([COMMAND, 'list', '--only', '--tools', path], { home });
  list('one.ts');
  list('many');
  const starts = await interleave(rounds, {
    node: () => timed(['empty.mjs'], { tools: 0 }),
    one: () => list('one.ts'),
    many: () => list('many'),
  });
  let homes = 0;
  const cold = await interleave(Math.ceil(rounds / 3), {
    ours: () => timed([extract, 'toolspan', 'one.ts']),
    peer: () => timed([extract, 'peer', 'one.ts']),
    list: () => list('one.ts', `home${homes++}`),
  });
  const calls = await timeCalls();

  const peer = 'ts-json-schema-generator';
  printTable(
    `${TOOL_COUNT} TypeScript tools`,
    ['what', 'toolspan', 'beside', 'ratio', 'target'],
    [
      row('`list`, cached, one file', starts.one, 'bare node', starts.node, 'ms', 4),
      row(`\`list\`, cached, ${TOOL_COUNT} files`, starts.many, 'bare node', starts.node, 'ms', 4),
      row('cold extraction', cold.ours, peer, cold.peer, 'ms', 1),
      row('`list`, empty cache', cold.list, peer, cold.peer, 'ms'),
      row('`tool.execute()`', calls.execute, 'the function', calls.bare, 'ns', 1.1),
    ],
  );
} finally {
  rmSync(folder, { recursive: true, force: true });
}
