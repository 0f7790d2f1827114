import type { AgentOptions, Ranker } from '@toolspan/loop';
import { toAnswerSchema } from '@toolspan/loop/internal';
import type { JsonSchema } from '@toolspan/tools-generics';
import { messageOf } from '@toolspan/tools-generics/internal';
import { UsageError } from '../cli/usage-error.ts';
import { note } from '../terminal/output.ts';
import { readNamedFile } from '../terminal/read-input.ts';
import type { Workspace } from './workspace.ts';

type SelectionOptions = Pick<
  AgentOptions,
  'selection' | 'strategy' | 'toolBudget' | 'ranker' | 'outputSchema'
>;

let embeddings: Promise<Ranker> | undefined;

/** How the model is offered tools, picks them and answers. */
export function selectionOptions({ flags, settings, paths }: Workspace): SelectionOptions {
  if (flags.strategy === 'ptrr' && flags.selection === 'native')
    throw new UsageError('--strategy ptrr builds on structured selection. Leave out --selection native.');
  const schema = flags['output-schema'];
  return {
    selection: flags.selection,
    strategy: flags.strategy,
    toolBudget: flags['tool-budget'] ?? settings.limits.toolBudget,
    ranker: flags.ranker === 'embeddings' ? embeddingsIn(paths.models) : undefined,
    outputSchema: schema === undefined ? undefined : readSchema(schema, settings.limits.maxFileBytes),
  };
}

function embeddingsIn(models: string): Ranker {
  return async (query, tools) => {
    const folder = process.getBuiltinModule('node:path').join(models, 'embeddings');
    embeddings ??= import('@toolspan/loop/embeddings').then(({ localRanker }) =>
      localRanker({ folder, onNotice: note }),
    );
    return (await embeddings)(query, tools);
  };
}

function readSchema(given: string, maxBytes: number | undefined): JsonSchema {
  const isInline = given.trimStart().startsWith('{');
  const text = isInline ? given : readNamedFile('--output-schema', given, maxBytes);
  try {
    return toAnswerSchema(JSON.parse(strictJson(text))).json;
  } catch (error) {
    const cause = messageOf((error as Error).cause ?? error).replace(/\.$/, '');
    throw new UsageError(`--output-schema${isInline ? '' : ` ${given}`} is not a JSON Schema: ${cause}.`);
  }
}

/** Blanks out the comments and trailing commas that editors allow, so that an error's position still holds. */
function strictJson(text: string): string {
  const blank = (found: string): string => (found.startsWith('"') ? found : found.replace(/\S/g, ' '));
  return text
    .replace(/"(?:[^"\\]|\\.)*"|\/\/.*|\/\*[\s\S]*?\*\//g, blank)
    .replace(/"(?:[^"\\]|\\.)*"|,(?=\s*[\]}])/g, blank);
}
