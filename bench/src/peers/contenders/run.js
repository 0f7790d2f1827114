// `node run.js CONTENDER WORK`: does one run and prints a report (see ../run-contender.ts).
// This folder is plain JavaScript, since the peers are not there to be type-checked until they are installed.
const [contender, given] = process.argv.slice(2);
const work = JSON.parse(given);

const cpuAtCalls = [];
/** What every tool does. The server checks that this result comes back. */
async function lookUp({ key, limit }) {
  const { user, system } = process.cpuUsage();
  cpuAtCalls.push((user + system) / 1000);
  return `Found ${limit} records under a key of ${key.length} characters. The newest was changed on Monday, and none is locked.`;
}

const parameters = () => ({
  type: 'object',
  properties: {
    key: { type: 'string', description: 'What to look for' },
    limit: { type: 'number', description: 'The most records to return' },
    order: { type: 'string', enum: ['newest', 'oldest'], description: 'Which come first' },
  },
  required: ['key', 'limit', 'order'],
  additionalProperties: false,
});

const zodParameters = (z) =>
  z.object({
    key: z.string().describe('What to look for'),
    limit: z.number().describe('The most records to return'),
    order: z.enum(['newest', 'oldest']).describe('Which come first'),
  });

const tools = Array.from({ length: work.tools }, (_, index) => ({
  name: `look_up_${index}`,
  description: `Looks records up in table ${index}, and says how many match the key.`,
  parameters,
  zodParameters,
  execute: lookUp,
}));

/** On Linux, `maxRSS` starts from the size of the parent process. */
function peakKiB() {
  if (process.platform !== 'linux') return process.resourceUsage().maxRSS;
  const status = process.getBuiltinModule('node:fs').readFileSync('/proc/self/status', 'utf8');
  return Number(/VmHWM:\s*(\d+)/.exec(status)[1]);
}

const startedNs = String(process.hrtime.bigint());
const { run } = await import(`./${contender}.js`);
const text = await run({
  ...work,
  tools,
  model: 'bench',
  apiKey: 'bench',
  system: 'You look records up.',
  prompt: 'Use look_up_0 until you have them all.',
  maxSteps: work.steps + 1,
});
const report = { text, startedNs, cpuAtCalls, peakKiB: peakKiB() };
process.stdout.write(JSON.stringify(report), () => process.exit());
