import type { Model, ReasoningEffort } from '@toolspan/provider';
import type {
  CallOptions,
  callTool,
  Message,
  ToolLike,
  ToolRegistry,
  ToolSource,
} from '@toolspan/tools-generics';
import type { AgentEvent } from './events.ts';
import type { Conversation } from './history/conversation.ts';

export interface AgentOptions extends Pick<CallOptions, 'approve' | 'ask' | 'limits' | 'repair'> {
  model: Model;
  /** A registry, or the tools and sources to make one of. */
  tools?: ToolRegistry | Iterable<ToolLike | ToolSource> | undefined;
  /** The system prompt. By default, the conversation's own. */
  system?: string | undefined;
  /** The messages to start from, or a conversation to go on with, such as a stored one. */
  history?: readonly Message[] | Conversation | undefined;
  reasoning?: ReasoningEffort | undefined;
  maxOutputTokens?: number | undefined;
  /** The most steps in one run. */
  maxSteps?: number | undefined;
  /** The model's window in tokens, in place of what the model says. History is compacted to fit. */
  contextWindow?: number | undefined;
  /** The most characters of one result that the model sees. Of a longer one it gets the head and the tail. */
  maxResultChars?: number | undefined;
  /** Keeps the whole of a result that was too long, and says where, for the model to read on. */
  saveResult?: ((text: string) => string | Promise<string>) | undefined;
  /** Makes one call, in place of `callTool`: to trace it, or to run it elsewhere. */
  callTool?: typeof callTool | undefined;
  /** Gets the events of every run. */
  onEvent?: ((event: AgentEvent) => void) | undefined;
}

export interface RunOptions {
  signal?: AbortSignal | undefined;
  /** Gets the events of this run. */
  onEvent?: ((event: AgentEvent) => void) | undefined;
}

export const DEFAULT_MAX_STEPS = 100;
export const DEFAULT_MAX_RESULT_CHARS = 50_000;
/** Assumed for a model that doesn't say. If it is smaller, its first refusal corrects this. */
export const DEFAULT_CONTEXT_WINDOW = 128_000;
export const MAX_NESTED_RUNS = 8;
