import { type BatchSummary, runBatch, Throttle } from '@toolspan/batch';
import type { Invocation } from '../cli/commands.ts';
import type { Flags } from '../cli/flags.ts';
import { UsageError } from '../cli/usage-error.ts';
import { batchView } from '../terminal/batch-view.ts';
import { note, printJson, report } from '../terminal/output.ts';
import { formatCount } from '../terminal/style.ts';
import { localJob } from '../wiring/batch-job.ts';
import { withWorkspace } from '../wiring/workspace.ts';

export function run(invocation: Invocation): Promise<number> {
  const { flags, args, signal } = invocation;
  const [input = ''] = args;
  const out = checkFlags(flags);
  const rows = flags.row?.flatMap(rowNumbers);
  const throttle = new Throttle(flags.rate);
  const graphs = flags.prompt === undefined && flags.call === undefined ? 'run' : 'tools';

  return withWorkspace(
    invocation,
    { builtins: 'named', graphs, wrapModel: (model) => throttle.wrap(model) },
    async (workspace) => {
      const job = await localJob(workspace);
      const view = await batchView(input, workspace.showProblem);
      const summary = await runBatch({
        input,
        out,
        job,
        rows,
        concurrency: flags.concurrency,
        throttle: flags.call === undefined ? undefined : new Throttle(flags.rate),
        tokenBudget: flags['token-budget'],
        retryFailed: flags['retry-failed'],
        signal,
        onEvent: view.onEvent,
      }).finally(view.end);

      showSummary(summary, out);
      if (flags.json) printJson({ ...summary, out, problems: workspace.problems() });
      return summary.error || (rows ? view.failures() : summary.failed) ? 1 : 0;
    },
  );
}

/** Gives the results file. */
function checkFlags({ out, prompt, call, agent, input }: Flags): string {
  if (!out) throw new UsageError('A batch needs a file for its results: --out results.jsonl');
  if (prompt !== undefined && call !== undefined) throw new UsageError('Give -p or --call, and not both.');
  if (prompt === undefined && call === undefined && agent?.length !== 1)
    throw new UsageError(
      "Say what to do with each row: -p 'A prompt with a {{ column }}', --call TOOL, or one -a GRAPH.",
    );
  if (input && (prompt ?? call) !== undefined)
    throw new UsageError('--input goes with a batch that runs a graph.');
  return out;
}

function rowNumbers(list: string): number[] {
  if (!/^\d+(,\d+)*$/.test(list))
    throw new UsageError(`--row takes numbers, such as 7 or 7,12, not "${list}".`);
  return list.split(',').map(Number);
}

function showSummary({ total, done, failed, left, tokens, error }: BatchSummary, out: string): void {
  if (error) report(error.message);
  const more = Object.entries({ failed, left, tokens }).flatMap(([name, count]) =>
    count ? `, ${formatCount(count)} ${name}` : [],
  );
  note(`${formatCount(done)} of ${formatCount(total)} rows done${more.join('')}. The results are in ${out}.`);
  if (left && error)
    note(
      error.code === 'token_budget'
        ? 'Raise --token-budget to go on.'
        : 'The same command does what is left.',
    );
  if (failed) note('To try the failed rows again, add --retry-failed, or --row N for one.');
}
