import type { AgentOptions, Conversation, Ranker } from '@toolspan/loop';
import { saveResultsIn } from '@toolspan/loop/store';
import type { Model } from '@toolspan/provider';
import { note } from '../../terminal/output.ts';
import type { Workspace } from '../workspace.ts';

/** The options of an agent that works as the flags and settings say. */
export function agentOptions(workspace: Workspace, model: Model): AgentOptions {
  return { ...runOptions(workspace), model, tools: workspace.registry, system: systemPrompt(workspace) };
}

/** Those of them that hold whatever the model, the tools and the system prompt are. */
export function runOptions(workspace: Workspace): Omit<AgentOptions, 'model' | 'tools' | 'system'> {
  const { flags, callOptions, paths, settings, tracing } = workspace;
  const options: Partial<AgentOptions> = {
    selection: flags.selection,
    strategy: flags.strategy,
    toolBudget: flags['tool-budget'] ?? settings.limits.toolBudget,
    ranker: flags.ranker === 'embeddings' ? embeddingsIn(paths.models) : undefined,
    outputSchema: flags['output-schema'] && JSON.parse(flags['output-schema']),
    reasoning: flags.reasoning,
    maxSteps: flags['max-steps'] ?? settings.limits.maxSteps,
    maxResultChars: settings.limits.maxResultChars,
    saveResult: saveResultsIn(paths.results),
  };
  // This traces runs. Models are traced as they are opened, and calls by the shared options.
  return { ...(tracing?.agent(options) ?? options), ...callOptions };
}

/** The same, for going on with a conversation. It keeps its own system prompt unless a flag gives another. */
export function conversationOptions(workspace: Workspace, model: Model, history: Conversation): AgentOptions {
  const system = givenSystemPrompt(workspace) ?? history.system ?? systemPrompt(workspace);
  return { ...agentOptions(workspace, model), history, system };
}

/** The text of `--persona` and `-s`, or else a default; then the project's AGENTS.md. */
export function systemPrompt({ flags, instructions }: Workspace): string {
  return [flags.system ?? defaultPrompt(), instructions].filter(Boolean).join('\n\n');
}

/** The same, but only if a flag gives it: a conversation, a graph and a worker each have their own. */
export function givenSystemPrompt(workspace: Workspace): string | undefined {
  return workspace.flags.system === undefined ? undefined : systemPrompt(workspace);
}

function defaultPrompt(): string {
  return (
    `You are toolspan, an agent working in the folder ${process.cwd()}. ` +
    'Use the tools to look things up and to do the work, rather than guessing. Keep answers short.'
  );
}

let embeddings: Promise<Ranker> | undefined;

function embeddingsIn(models: string): Ranker {
  return async (query, tools) => {
    const folder = process.getBuiltinModule('node:path').join(models, 'embeddings');
    embeddings ??= import('@toolspan/loop/embeddings').then(({ localRanker }) =>
      localRanker({ folder, onNotice: note }),
    );
    return (await embeddings)(query, tools);
  };
}
