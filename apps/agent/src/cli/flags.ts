export interface Flag {
  short?: string;
  /** What its value is called in the help. A flag without one is a switch. */
  value?: string;
  /** `text` by default. `list` may repeat; `optional` may come with no value, and is then `''`. */
  kind?: 'list' | 'optional' | 'count' | 'number';
  /** The lowest value of a `count` or `number`. By default 0. */
  min?: number;
  choices?: readonly string[];
  /** The commands that take it. By default, all. */
  commands?: readonly string[];
  help: string;
}

const RUN = {
  prompt: {
    short: 'p',
    value: 'PROMPT',
    commands: ['run', 'batch'],
    help: 'the prompt; piped input joins it',
  },
  interactive: { short: 'i', commands: ['run'], help: 'chat, starting from the prompt if there is one' },
  resume: {
    value: 'ID',
    kind: 'optional',
    commands: ['run'],
    help: "continue a conversation; by default this folder's last",
  },
  model: {
    short: 'm',
    value: 'MODEL',
    help: 'openai:ID, openai-chat:ID, anthropic:ID, local, local:FILE-OR-HUB-NAME',
  },
  system: { short: 's', value: 'TEXT', help: 'the system prompt' },
  persona: { value: 'FILE', help: 'the system prompt, from a file' },
  reasoning: { short: 'r', value: 'EFFORT', choices: ['low', 'medium', 'high'], help: 'reasoning effort' },
  selection: { value: 'HOW', choices: ['native', 'structured'], help: 'how the model picks tools' },
  strategy: { value: 'HOW', choices: ['direct', 'ptrr'], help: 'how a task is worked through' },
  ranker: { value: 'HOW', choices: ['keywords', 'embeddings'], help: 'how tool search ranks' },
  'output-schema': { value: 'FILE', help: 'a JSON Schema, in a file or inline, that each answer must fit' },
  strict: { help: "have the provider enforce the tools' schemas" },
} as const satisfies Record<string, Flag>;

const SOURCES = {
  tools: {
    value: 'PATH',
    kind: 'list',
    help: 'a TypeScript, JavaScript or Python file, or a folder of them',
  },
  pytool: { value: 'FILE', kind: 'list', help: "a Python file's global functions" },
  skills: { value: 'DIR', kind: 'list', help: 'a skill, or a folder of skills' },
  mcp: { value: 'SPEC', kind: 'list', help: "an MCP server's URL or command line" },
  'mcp-config': { value: 'FILE', kind: 'list', help: 'a config file of MCP servers' },
  'mcp-deny': { value: 'NAME', kind: 'list', help: 'an MCP tool to hide' },
  tool: { short: 't', value: 'NAME', kind: 'list', help: 'keep this built-in' },
  toolbox: {
    value: 'PREFIX',
    kind: 'list',
    help: 'keep built-ins by prefix (file), namespace (repo) or all',
  },
  only: { help: 'drop everything that no flag names' },
} as const satisfies Record<string, Flag>;

const GRAPHS = {
  agent: { short: 'a', value: 'GRAPH', kind: 'list', help: 'run a graph; other commands offer it as a tool' },
  input: {
    value: 'KEY=VALUE',
    kind: 'list',
    commands: ['run', 'batch'],
    help: "answer one of the graph's inputs",
  },
  mermaid: { commands: ['run'], help: 'print the graph as a Mermaid chart, and run nothing' },
} as const satisfies Record<string, Flag>;

const BATCHES = {
  out: { value: 'FILE', commands: ['batch'], help: 'where the results go: JSONL, or CSV by its name' },
  call: { value: 'NAME', commands: ['batch'], help: 'call this tool for each row' },
  concurrency: {
    value: 'N',
    kind: 'count',
    min: 1,
    commands: ['batch', 'worker'],
    help: 'how many go side by side',
  },
  rate: {
    value: 'N',
    kind: 'count',
    min: 1,
    commands: ['batch', 'worker'],
    help: 'the most requests or calls a minute',
  },
  'token-budget': {
    value: 'TOKENS',
    kind: 'count',
    min: 1,
    commands: ['batch'],
    help: 'start no row past this',
  },
  'retry-failed': { commands: ['batch'], help: 'run the failed rows again' },
  row: { value: 'N', kind: 'list', commands: ['batch'], help: 'run only this row, again if it failed' },
  temporal: { value: 'ADDRESS', commands: ['batch', 'worker'], help: "a Temporal cluster's HOST:PORT" },
  queue: { value: 'NAME', commands: ['batch', 'worker'], help: 'its task queue; by default toolspan' },
} as const satisfies Record<string, Flag>;

const TESTING = {
  record: { value: 'FILE', commands: ['run'], help: "write the run's requests and replies to a file" },
  replay: { value: 'FILE', commands: ['run'], help: 'run a recording again, with no model; a drift fails' },
  'replay-ignore': {
    value: 'WHAT',
    kind: 'list',
    commands: ['run'],
    help: 'a tool whose results may differ, or a /PATTERN/ of text that may',
  },
  snapshot: { value: 'FILE', commands: ['check'], help: 'report breaking changes since this snapshot' },
  'save-snapshot': { value: 'FILE', commands: ['check'], help: "save the tools' schemas as a snapshot" },
  explain: { commands: ['check'], help: 'list all that each provider changes in each tool' },
} as const satisfies Record<string, Flag>;

const SERVING = {
  http: { value: 'PORT', kind: 'count', commands: ['serve'], help: 'serve on HTTP; 0 picks a free port' },
  host: {
    value: 'ADDRESS',
    commands: ['serve'],
    help: 'listen there; any but loopback needs TOOLSPAN_SERVE_TOKEN',
  },
  'allow-host': { value: 'NAME', kind: 'list', commands: ['serve'], help: 'accept this Host and Origin too' },
  port: { value: 'PORT', kind: 'count', commands: ['inspect'], help: 'listen there; by default a free port' },
  'no-open': { commands: ['inspect'], help: "print the page's address, but open no browser" },
} as const satisfies Record<string, Flag>;

const APPROVALS = {
  yes: { short: 'y', help: 'answer yes to every approval; it never beats --deny' },
  allow: { value: 'RULE', kind: 'list', help: "allow calls: 'file_*', 'shell_exec(git status*)'" },
  ask: { value: 'RULE', kind: 'list', help: 'ask before these calls' },
  deny: { value: 'RULE', kind: 'list', help: 'refuse these calls' },
  'allow-dir': { value: 'DIR', kind: 'list', help: 'let the file tools reach this folder too' },
  trust: { help: "run this folder's own tools, skills and MCP servers" },
} as const satisfies Record<string, Flag>;

const LIMITS = {
  'max-steps': { value: 'N', kind: 'count', min: 1, help: 'the most steps in a run' },
  'max-visits': { value: 'N', kind: 'count', min: 1, help: 'the most node visits in a graph' },
  'tool-timeout': {
    value: 'SECONDS',
    kind: 'number',
    help: 'how long a call may go without progress; 0 for no limit',
  },
  'tool-budget': {
    value: 'TOKENS',
    kind: 'count',
    help: 'the most tokens of tools in a request; 0 for no budget',
  },
  'context-window': {
    value: 'TOKENS',
    kind: 'count',
    min: 1,
    help: "the model's window, if it is not known",
  },
} as const satisfies Record<string, Flag>;

const OUTPUT = {
  json: { help: 'print one JSON document, also on failure' },
  debug: { help: 'show stack traces, reasoning and server logs' },
  help: { short: 'h', help: 'show this help' },
  version: { short: 'v', help: 'show the version' },
} as const satisfies Record<string, Flag>;

/** The flags under their headings in the help. */
export const FLAG_GROUPS = {
  'A run': RUN,
  'Sources (each may repeat)': SOURCES,
  Graphs: GRAPHS,
  Batches: BATCHES,
  Testing: TESTING,
  Serving: SERVING,
  Approvals: APPROVALS,
  Limits: LIMITS,
  Output: OUTPUT,
};

type Intersection<Union> = (Union extends unknown ? (member: Union) => void : never) extends (
  all: infer All,
) => void
  ? All
  : never;
type Table = Intersection<(typeof FLAG_GROUPS)[keyof typeof FLAG_GROUPS]>;

type ValueOf<F> = F extends { kind: 'list' }
  ? string[]
  : F extends { kind: 'count' | 'number' }
    ? number
    : F extends { choices: readonly (infer Choice)[] }
      ? Choice
      : F extends { value: string }
        ? string
        : boolean;

/** The flags that were given, by their long names. */
export type Flags = { -readonly [Name in keyof Table]?: ValueOf<Table[Name]> };

export const FLAGS: ReadonlyMap<string, Flag> = new Map(
  Object.values(FLAG_GROUPS).flatMap((group) => Object.entries<Flag>(group)),
);
