import type { Interrupts } from '../process/interrupts.ts';
import type { Tape } from '../wiring/models/tape.ts';
import type { Flags } from './flags.ts';

/** What a command is run with. */
export interface Invocation {
  /** The words after the command's name. */
  args: string[];
  flags: Flags;
  signal: AbortSignal;
  interrupts: Interrupts;
  /** Set under `--record` and `--replay`. */
  tape?: Tape;
}

export interface Command {
  name: string;
  /** Its words, as the help shows them. */
  usage: string;
  summary: string;
  /** How many words it takes, at least and at most. */
  args: [least: number, most: number];
  /** What `--json` prints beside `error` if the command fails before it has a result. */
  emptyJson?: object;
  /** It keeps the tools' own output off stdout by itself. */
  guardsStdout?: boolean;
  /** Each command is loaded on demand, so that none pays for another. `run` resolves to the exit code. */
  load(): Promise<{ run(invocation: Invocation): Promise<number> }>;
}

export const COMMANDS = {
  run: {
    name: 'run',
    usage: '[PROMPT]',
    summary: 'do one run; with no prompt, chat',
    args: [0, Infinity],
    emptyJson: {
      text: '',
      usedTools: [],
      stopReason: 'error',
      usage: { inputTokens: 0, outputTokens: 0, cachedInputTokens: 0 },
      conversation: null,
      problems: [],
    },
    load: () => import('../commands/run.ts'),
  },
  list: {
    name: 'list',
    usage: 'list',
    summary: 'list the tools and skills',
    args: [0, 0],
    emptyJson: { tools: [], skills: [], problems: [] },
    load: () => import('../commands/list.ts'),
  },
  call: {
    name: 'call',
    usage: 'call NAME [JSON]',
    summary: 'call one tool and print its record; - reads the JSON from stdin',
    args: [1, 2],
    load: () => import('../commands/call.ts'),
  },
  new: {
    name: 'new',
    usage: 'new tool|pytool|skill NAME',
    summary: 'write one that works, with its test',
    args: [2, 2],
    load: () => import('../commands/new.ts'),
  },
  check: {
    name: 'check',
    usage: 'check',
    summary: 'lint the tools and skills; exit 1 on errors',
    args: [0, 0],
    emptyJson: { problems: [], tools: [] },
    load: () => import('../commands/check.ts'),
  },
  serve: {
    name: 'serve',
    usage: 'serve [--http PORT]',
    summary: 'serve the tools and skills over MCP; on stdio by default',
    args: [0, 0],
    guardsStdout: true,
    load: () => import('../commands/serve.ts'),
  },
  inspect: {
    name: 'inspect',
    usage: 'inspect',
    summary: 'open a page for trying tools and reading runs',
    args: [0, 0],
    emptyJson: { url: null },
    load: () => import('../commands/inspect.ts'),
  },
  batch: {
    name: 'batch',
    usage: 'batch FILE --out FILE',
    summary: 'do a run, a graph or a call for each row of a CSV or JSONL file',
    args: [1, 1],
    load: () => import('../commands/batch.ts'),
  },
  worker: {
    name: 'worker',
    usage: 'worker --temporal ADDRESS',
    summary: "do the model requests and calls of a Temporal cluster's batches",
    args: [0, 0],
    load: () => import('../commands/worker.ts'),
  },
  conversations: {
    name: 'conversations',
    usage: 'conversations',
    summary: 'list the stored conversations',
    args: [0, 0],
    emptyJson: { conversations: [] },
    load: () => import('../commands/conversations.ts'),
  },
} satisfies Record<string, Command>;
