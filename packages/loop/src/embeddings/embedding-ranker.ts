import type { ToolDefinition } from '@toolspan/tools-generics';
import { bestFirst, keywordScores, type Ranker } from '../search/ranker.ts';
import { toolText } from '../search/tool-text.ts';

/** Gives one vector for each text, in order. */
export type Embed = (texts: readonly string[]) => Promise<readonly ArrayLike<number>[]>;

/** What a cosine of 1 is worth in keyword points. Either signal alone ranks worse than the two together. */
const COSINE_WEIGHT = 18;

/** Ranks by meaning and by keywords together. Each tool is embedded once. */
export function embeddingRanker(embed: Embed): Ranker {
  return rankerWith(embed, embed);
}

/** `embedTools` may differ from `embed` by a cache that outlasts the process. */
export function rankerWith(embed: Embed, embedTools: Embed): Ranker {
  const vectors = new WeakMap<ToolDefinition, Promise<ArrayLike<number> | undefined>>();

  function vectorsOf(tools: readonly ToolDefinition[]): Promise<(ArrayLike<number> | undefined)[]> {
    const missing = tools.filter((tool) => !vectors.has(tool));
    if (missing.length) {
      const batch = embedTools(missing.map(sentenceOf));
      batch.catch(() => missing.map((tool) => vectors.delete(tool)));
      for (const [place, tool] of missing.entries())
        vectors.set(
          tool,
          batch.then((made) => made[place]),
        );
    }
    return Promise.all(tools.map((tool) => vectors.get(tool)));
  }

  return async (query, tools) => {
    const known = await vectorsOf(tools);
    const [asked = []] = await embed([query]);
    if (!asked.length || known.some((vector) => vector?.length !== asked.length))
      throw new Error('The embedding function must give one vector for each text, all of one length.');
    const scores = await keywordScores(query, tools);
    const summed = scores.map((score, place) => score + COSINE_WEIGHT * cosine(asked, known[place] ?? []));
    return bestFirst(query, tools, summed);
  };
}

function sentenceOf(tool: ToolDefinition): string {
  const { name, description, parameters } = toolText(tool);
  return `${name}: ${description} ${parameters}`;
}

function cosine(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let [dot, squareA, squareB] = [0, 0, 0];
  for (let at = 0; at < a.length; at++) {
    const x = a[at] ?? 0;
    const y = b[at] ?? 0;
    dot += x * y;
    squareA += x * x;
    squareB += y * y;
  }
  return dot / Math.sqrt(squareA * squareB) || 0;
}
