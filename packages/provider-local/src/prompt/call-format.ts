import type { ToolDefinition } from '@toolspan/tools-generics';
import type { Prompt, Turn } from './prompt.ts';

export interface ShownResult {
  /** The tool's wire name. */
  name: string;
  text: string;
}

/** How a family of models is told of tools, writes calls and reads results. */
export interface CallFormat {
  /** The turns that come before the conversation, when there are tools. */
  preamble(system: string | undefined, tools: readonly ToolDefinition[]): Turn[];
  /** A step's calls are written `opening afterOpening CALL between CALL … closing`. */
  opening: string;
  afterOpening: string;
  between: string;
  closing: string;
  /** One step's results. `question` is what the user last said. */
  results(results: readonly ShownResult[], question: string): Prompt;
  /** Set for models that say "no tool is needed" with an empty list, or by repeating their last calls. */
  callsInVain?: true;
}
