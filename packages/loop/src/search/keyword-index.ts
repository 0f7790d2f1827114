import type { ToolDefinition } from '@toolspan/tools-generics';
import MiniSearch, { type SearchOptions } from 'minisearch';
import { stemmer } from 'stemmer';
import { splitIdentifiers, toolText } from './tool-text.ts';
import { kindsOfValues } from './value-kinds.ts';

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

/** `all` is the whole text of a tool, so a word of its name or description counts twice. */
const FIELD_WEIGHTS = { all: 0.18, values: 0.18, name: 0.07, description: 0.07 };
const KIND_WEIGHT = 0.35;
/** For the share of a tool's name that the query holds. */
const NAME_WEIGHT = 1.5;
/** For the logarithm of how many of the query's words match. */
const BREADTH_WEIGHT = 1.1;
/** A word this long also matches the words that it begins, which catches what the stemmer misses. */
const PREFIX_CHARS = 4;

interface Index {
  texts: MiniSearch;
  nameTerms: string[][];
}

const indexes = new WeakMap<readonly ToolDefinition[], Index>();

/** A score for each tool, in the list's order. It is 0 for one that shares no word with the query. */
export function scoreByKeywords(query: string, tools: readonly ToolDefinition[]): Float64Array {
  const index = indexes.get(tools) ?? indexOf(tools);
  indexes.set(tools, index);
  const terms = new Set(termsOf(query));
  const scores = new Float64Array(tools.length);

  const prefix = (term: string): boolean => term.length >= PREFIX_CHARS;
  for (const { id, bm25, matched } of search(index.texts, terms, { boost: FIELD_WEIGHTS, prefix })) {
    const name = index.nameTerms[id] ?? [];
    const named = name.filter((term) => terms.has(term)).length / (name.length || 1);
    scores[id] = bm25 + NAME_WEIGHT * named + BREADTH_WEIGHT * Math.log(matched);
  }
  const kinds = new Set(termsOf(kindsOfValues(query)).filter((term) => !terms.has(term)));
  for (const { id, bm25 } of search(index.texts, kinds, { fields: ['all'] })) {
    // A kind is a guess, so by itself it must not beat a word that the query really holds.
    const score = scores[id] ?? 0;
    scores[id] = score + KIND_WEIGHT * bm25 * (score ? 1 : 0.25);
  }
  return scores;
}

/** The places of the texts that share words with a query, best first. */
export function rankTexts(query: string, texts: readonly string[]): number[] {
  const index = new MiniSearch({ fields: ['text'], tokenize: termsOf });
  index.addAll(texts.map((text, id) => ({ id, text })));
  return search(index, new Set(termsOf(query)), {}).map((hit) => hit.id);
}

function indexOf(tools: readonly ToolDefinition[]): Index {
  const documents = tools
    .map(toolText)
    .map((text, id) => ({ id, ...text, all: Object.values(text).join(' ') }));
  const texts = new MiniSearch({ fields: Object.keys(FIELD_WEIGHTS), tokenize: termsOf });
  texts.addAll(documents);
  return { texts, nameTerms: documents.map(({ name }) => [...new Set(termsOf(name))]) };
}

function search(index: MiniSearch, terms: Set<string>, options: SearchOptions) {
  // MiniSearch multiplies a score by the number of words that matched, which favours long descriptions.
  return index
    .search('', { ...options, tokenize: () => [...terms] })
    .map(({ id, score, queryTerms: { length } }) => ({
      id: id as number,
      bm25: score / length,
      matched: length,
    }));
}

function termsOf(text: string): string[] {
  const plain = splitIdentifiers(text.replace(UNSPACED, pairsOf))
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .toLowerCase();
  const words = plain.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  return words.filter((word) => !STOP_WORDS.has(word) && !/^\d+$/.test(word)).map(stemmer);
}

function pairsOf(run: string): string {
  const chars = [...run];
  return ` ${chars.map((char, at) => char + (chars[at + 1] ?? '')).join(' ')} `;
}
