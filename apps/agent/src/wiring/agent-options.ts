import type { AgentOptions, Conversation } from '@toolspan/loop';
import type { Model } from '@toolspan/provider';
import { readNamedFile } from '../terminal/read-input.ts';
import { guardTool } from './guard-tool.ts';
import { saveResult } from './save-result.ts';
import { selectionOptions } from './selection-options.ts';
import type { Workspace } from './workspace.ts';

/** The options of an agent that works as the flags and settings say. */
export function agentOptions(workspace: Workspace, model: Model): AgentOptions {
  return { ...runOptions(workspace), model, tools: workspace.registry, system: systemPrompt(workspace) };
}

/** Those of them that hold whatever the model, the tools and the system prompt are. */
export function runOptions(workspace: Workspace): Omit<AgentOptions, 'model' | 'tools' | 'system'> {
  const { flags, callOptions, paths, settings, tracing } = workspace;
  const options: Partial<AgentOptions> = {
    ...callOptions,
    ...selectionOptions(workspace),
    reasoning: flags.reasoning,
    maxSteps: flags['max-steps'] ?? settings.limits.maxSteps,
    maxResultChars: settings.limits.maxResultChars,
    saveResult: (text) => saveResult(paths.results, text),
  };
  // Models are traced as they are opened.
  return tracing?.agent(options) ?? options;
}

/** The same, for going on with a conversation. It keeps its own system prompt unless a flag gives another. */
export function conversationOptions(workspace: Workspace, model: Model, history: Conversation): AgentOptions {
  const options = agentOptions(workspace, model);
  const isGiven = workspace.flags.system !== undefined || workspace.flags.persona !== undefined;
  return {
    ...options,
    history,
    guard: guardTool,
    system: isGiven ? options.system : (history.system ?? options.system),
  };
}

/** `--persona` and `-s`, or else a default; then the project's AGENTS.md. */
export function systemPrompt({ flags, settings, instructions }: Workspace): string {
  const maxBytes = settings.limits.maxFileBytes;
  const persona =
    flags.persona === undefined ? undefined : readNamedFile('--persona', flags.persona, maxBytes).trim();
  const given = [persona, flags.system].filter((text) => text !== undefined);
  return [...(given.length ? given : [defaultPrompt()]), instructions].filter(Boolean).join('\n\n');
}

function defaultPrompt(): string {
  return (
    `You are toolspan, an agent working in the folder ${process.cwd()}. ` +
    'Use the tools to look things up and to do the work, rather than guessing. Keep answers short.'
  );
}
