import type { RegisteredTool } from '@toolspan/tools-generics';
import { about, type Finding } from '../finding.ts';
import { tellingWords, wordsOf } from '../words.ts';

export function nameConflicts(tools: readonly RegisteredTool[]): Finding[] {
  return tools.flatMap((tool) => {
    const holder = tool.name !== tool.ownName && tools.find((other) => other.name === tool.ownName);
    if (!holder) return [];
    return about(tool, {
      rule: 'name-conflict',
      severity: 'warning',
      message: `The name "${tool.ownName}" is also offered by ${holder.location?.file ?? holder.source}, which keeps it.`,
      fix: `Rename one of them, or call this one as ${tool.name}.`,
    });
  });
}

/** The share of their words that two descriptions must have in common. */
const ALIKE = 0.8;

/** Tools that a model could not choose between. Each is reported once, with the first that it resembles. */
export function nearDuplicates(tools: readonly RegisteredTool[]): Finding[] {
  const profiles = tools.map((tool) => ({
    tool,
    name: wordsOf(tool.ownName).join(),
    words: tellingWords(tool.description),
  }));
  return profiles.flatMap(({ tool, name, words }, place) => {
    const twin = profiles
      .slice(0, place)
      .find(
        (other) =>
          other.tool.ownName !== tool.ownName &&
          (other.name === name || overlap(words, other.words) >= ALIKE),
      );
    if (!twin) return [];
    return about(tool, {
      rule: 'near-duplicate',
      severity: 'warning',
      message: `Its ${twin.name === name ? 'name' : 'description'} is nearly that of ${twin.tool.name}, so a model may pick either.`,
      fix: 'Merge the two, or say in each description when to use it rather than the other.',
    });
  });
}

function overlap(a: Set<string>, b: Set<string>): number {
  let shared = 0;
  for (const word of a) if (b.has(word)) shared++;
  return shared && shared / (a.size + b.size - shared);
}
