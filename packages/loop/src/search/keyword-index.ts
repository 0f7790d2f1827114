import type { ToolDefinition } from '@toolspan/tools-generics';
import MiniSearch from 'minisearch';
import { stemmer } from 'stemmer';
import { splitIdentifiers, type ToolText, toolText } from './tool-text.ts';

/** The function words of English: articles, pronouns, auxiliaries, conjunctions and the commonest prepositions. */
const STOP_WORDS = new Set(
  `a an the this that these those some any such
  i me my mine we us our you your he him his she her it its they them their
  what which who whom whose how why there here
  am is are was were be been being do does did have has had having
  can could shall should will would may might must s t d m ll re ve
  and or but nor if then so as than because while also just very too please
  of in on at to for from by with about into`.split(/\s+/),
);

/** Scripts that are written without spaces are matched by pairs of characters. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]+/gu;

const WEIGHTS: Record<keyof ToolText, number> = {
  name: 1,
  description: 1,
  parameters: 0.5,
  details: 0.5,
  values: 0.5,
};

const indexes = new WeakMap<readonly ToolDefinition[], MiniSearch>();

export function rankByKeywords(query: string, tools: readonly ToolDefinition[]): ToolDefinition[] {
  const index = indexes.get(tools) ?? indexOf(tools);
  indexes.set(tools, index);
  const ranked = search(index, query).map((place) => tools[place] as ToolDefinition);
  const named = tools.find((tool) => tool.name === query.trim());
  return named ? [named, ...ranked.filter((tool) => tool !== named)] : ranked;
}

/** The places of the texts that share words with a query, best first. */
export function rankTexts(query: string, texts: readonly string[]): number[] {
  const index = new MiniSearch({ fields: ['description'], tokenize: termsOf });
  index.addAll(texts.map((description, id) => ({ id, description })));
  return search(index, query);
}

function indexOf(tools: readonly ToolDefinition[]): MiniSearch {
  const index = new MiniSearch({ fields: Object.keys(WEIGHTS), tokenize: termsOf });
  index.addAll(tools.map((tool, id) => ({ id, ...toolText(tool) })));
  return index;
}

function search(index: MiniSearch, query: string): number[] {
  const hits = index.search(query, { boost: WEIGHTS, tokenize: (text) => [...new Set(termsOf(text))] });
  return hits.map((hit) => hit.id);
}

function termsOf(text: string): string[] {
  const plain = splitIdentifiers(text.replace(UNSPACED, pairsOf))
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .toLowerCase();
  const words = plain.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  return words.filter((word) => !STOP_WORDS.has(word)).map(stemmer);
}

function pairsOf(run: string): string {
  const chars = [...run];
  return ` ${chars.map((char, at) => char + (chars[at + 1] ?? '')).join(' ')} `;
}
