import type { ToolDefinition } from '@toolspan/tools-generics';

/**
 * Gives the tools that fit a query, best first. It may leave out those that don't fit at all.
 * `tools` stays the same list until one of them changes, so an index may be cached by it.
 */
export type Ranker = (
  query: string,
  tools: readonly ToolDefinition[],
) => readonly ToolDefinition[] | Promise<readonly ToolDefinition[]>;

/** The default ranker: BM25 over names, descriptions and parameters. It loads on first use and downloads nothing. */
export const keywordRanker: Ranker = async (query, tools) => {
  // The comment keeps a workflow bundle in one file.
  const { rankByKeywords } = await import(/* webpackMode: "eager" */ './keyword-index.ts');
  return rankByKeywords(query, tools);
};
