// pnpm bench tool-search DATA [--embeddings FOLDER] [--half tuning]
//
// DATA holds bfcl-catalogue.jsonl and bfcl-search.jsonl. Each question is searched, as it was written, over the whole
// catalogue, and counts as found if its tool is among the first five. Weights were tuned on the questions on odd lines
// (the tuning half); those on even lines were held out. The peer is MiniSearch with its defaults over the same text.
// Query times are taken after the index is built, whose time stands apart. Tokens are estimated at four characters
// each, from the first request of a real run whose model only records it. `--embeddings` names a folder for the model,
// in which its runtime is installed (see docs/selection.md); its first run also embeds the catalogue.
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { createAgent, keywordRanker, type Ranker } from '@toolspan/loop';
import { localRanker } from '@toolspan/loop/embeddings';
import { scriptedModel } from '@toolspan/testing';
import { type ToolDefinition, ToolRegistry, wrapMCPTool } from '@toolspan/tools-generics';
import MiniSearch from 'minisearch';
import { readJsonLines } from '../json-lines.ts';
import { median, percent, printTable, quantile, spread } from '../report.ts';

interface Question {
  question: string;
  tool: string;
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { embeddings: { type: 'string' }, half: { type: 'string' } },
});
const [data] = positionals;
if (!data) {
  console.error('Usage: pnpm bench tool-search DATA [--embeddings FOLDER] [--half tuning]');
  process.exit(2);
}

const catalogue = readJsonLines<ToolDefinition>(join(data, 'bfcl-catalogue.jsonl'));
const registry = new ToolRegistry(catalogue.map((tool) => wrapMCPTool({ ...tool, handler: () => null })));
const tools = registry.list();
const questions = readJsonLines<Question>(join(data, 'bfcl-search.jsonl'))
  .map((question, line) => ({ ...question, heldOut: line % 2 === 1 }))
  .filter(({ heldOut }) => !heldOut || values.half !== 'tuning');

const rankers: [name: string, ranker: Ranker, target: string][] = [
  ['MiniSearch, defaults', plainRanker(), ''],
  ['keywords (default)', keywordRanker, '≥ 90%, < 5 ms'],
];
if (values.embeddings) {
  rankers.push([
    'keywords and embeddings',
    localRanker({ folder: values.embeddings, onNotice: console.error }),
    '95%',
  ]);
}

const rows: string[][] = [];
for (const [name, ranker, target] of rankers) rows.push([name, ...(await measure(ranker)), target]);
printTable(
  `Tool search: ${questions.length} questions, ${tools.length} tools`,
  [
    'ranker',
    'first five',
    'tuning half',
    'held-out half',
    'first',
    'a query',
    '99th percentile',
    'first query',
    'target',
  ],
  rows,
);
await reportTokens();

async function measure(ranker: Ranker): Promise<string[]> {
  const building = performance.now();
  await ranker('start', tools);
  const buildMs = performance.now() - building;

  const results: { place: number; heldOut: boolean; ms: number }[] = [];
  for (const { question, tool, heldOut } of questions) {
    const started = performance.now();
    const ranked = await ranker(question, tools);
    const ms = performance.now() - started;
    results.push({ place: ranked.findIndex(({ name }) => name === tool), heldOut, ms });
  }
  const within = (count: number, some = results): string =>
    percent(some.filter(({ place }) => place >= 0 && place < count).length, some.length);
  const half = (heldOut: boolean) => results.filter((result) => result.heldOut === heldOut);
  const times = results.map(({ ms }) => ms);
  return [
    ...[within(5), within(5, half(false)), within(5, half(true)), within(1)],
    ...[spread(times, 'ms'), `${quantile(times, 0.99).toFixed(1)} ms`, `${buildMs.toFixed(0)} ms`],
  ];
}

async function reportTokens(): Promise<void> {
  const tokensOf = (some: readonly ToolDefinition[]): number =>
    JSON.stringify(some.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })))
      .length / 4;
  const whole = tokensOf(tools);
  const rows = [['every tool', tools.length, whole.toFixed(0), '', '100%']];
  for (const contextWindow of [128_000, 8192]) {
    const model = scriptedModel(() => 'ok', { contextWindow });
    for (const { question } of questions) await createAgent({ model, tools: registry }).run(question);
    const offers = model.requests.map((request) => request.tools ?? []);
    const tokens = median(offers.map(tokensOf));
    const hits = offers.filter((offer, at) => offer.some(({ name }) => name === questions[at]?.tool));
    rows.push([
      `tool search, a window of ${contextWindow}`,
      median(offers.map((offer) => offer.length)),
      tokens.toFixed(0),
      percent(whole - tokens, whole),
      percent(hits.length, offers.length),
    ]);
  }
  printTable(
    'The first request (medians)',
    ['offer', 'tools', 'tokens', 'saved', 'right tool offered'],
    rows,
  );
}

function plainRanker(): Ranker {
  let index: MiniSearch | undefined;
  return (query) => {
    if (!index) {
      index = new MiniSearch({ fields: ['text'] });
      index.addAll(
        catalogue.map((tool, id) => ({
          id,
          text: `${tool.name} ${tool.description} ${JSON.stringify(tool.inputSchema.properties)}`,
        })),
      );
    }
    return index.search(query).map(({ id }) => catalogue[id] as ToolDefinition);
  };
}
