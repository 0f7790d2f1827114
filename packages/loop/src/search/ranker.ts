import type { ToolDefinition } from '@toolspan/tools-generics';

/**
 * Gives the tools that fit a query, best first. It may leave out those that don't fit at all.
 * `tools` stays the same list until one of them changes, so an index may be cached by it.
 */
export type Ranker = (
  query: string,
  tools: readonly ToolDefinition[],
) => readonly ToolDefinition[] | Promise<readonly ToolDefinition[]>;

const NAMED_SCORE = 1e6;

/** The default ranker: BM25 over names, descriptions and parameters. It loads on first use and downloads nothing. */
export const keywordRanker: Ranker = async (query, tools) =>
  bestFirst(query, tools, await keywordScores(query, tools));

export async function keywordScores(query: string, tools: readonly ToolDefinition[]): Promise<Float64Array> {
  // The comment keeps a workflow bundle in one file.
  const { scoreByKeywords } = await import(/* webpackMode: "eager" */ './keyword-index.ts');
  return scoreByKeywords(query, tools);
}

/** The tools that scored above 0. One that the query names exactly, as in `get_user` or `get-user`, comes first. */
export function bestFirst(
  query: string,
  tools: readonly ToolDefinition[],
  scores: Float64Array,
): ToolDefinition[] {
  const words = query.split(/[^\w.-]+|\.(?!\w)/).filter((word) => /[-_.]|[a-z][A-Z]/.test(word));
  const named = new Set([query.trim(), ...words]);
  return tools
    .map((tool, place) => ({ tool, score: (scores[place] ?? 0) + (named.has(tool.name) ? NAMED_SCORE : 0) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ tool }) => tool);
}
