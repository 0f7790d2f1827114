// pnpm bench file-questions [MODEL]
//
// Asks ten plain questions about a small folder, each in a new `toolspan --json` process with the default
// tools. MODEL is `local` by default, which downloads the embedded model if need be. An answer is right when
// the run ends well, a call succeeded, and the text matches what questions.ts expects. On a CPU this takes minutes.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { COMMAND } from '../command.ts';
import { printTable } from '../report.ts';
import { FILES, QUESTIONS } from './questions.ts';

interface Run {
  text?: string;
  usedTools?: { tool: string; input: unknown; error?: unknown }[];
  error?: { message: string };
}

const [model = 'local'] = process.argv.slice(2);

const folder = mkdtempSync(join(tmpdir(), 'file-questions-'));
for (const [name, text] of Object.entries(FILES)) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), text);
}

const rows = QUESTIONS.map(({ text: question, expected, wrong = [] }) => {
  const started = performance.now();
  const flags = ['--json', '-m', model, '--max-steps', '6', '-p', question];
  const { status, stdout } = spawnSync(process.execPath, [COMMAND, ...flags], {
    cwd: folder,
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const { text = '', usedTools = [], error }: Run = JSON.parse(stdout || '{}');
  const matches = (pattern: RegExp) => pattern.test(text);
  const isRight =
    status === 0 && usedTools.some((call) => !call.error) && expected.every(matches) && !wrong.some(matches);
  console.error(`${isRight ? 'right' : 'wrong'}: ${question}`);
  const calls = usedTools.map(({ tool, input }) => `${tool} ${JSON.stringify(input)}`).join(', ');
  const seconds = Math.round((performance.now() - started) / 1000);
  return {
    isRight,
    cells: [question, cell(calls), cell(error?.message ?? text), isRight ? 'yes' : 'no', seconds],
  };
});
rmSync(folder, { recursive: true });

printTable(
  `File questions, ${model}: ${rows.filter(({ isRight }) => isRight).length} of ${rows.length} right`,
  ['question', 'calls', 'answer', 'right', 'seconds'],
  rows.map(({ cells }) => cells),
);

function cell(text: string): string {
  return text.replace(/\s+/g, ' ').slice(0, 120).replaceAll('|', '\\|');
}
