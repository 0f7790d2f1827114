import { DocCodeToolPrompt, type PromptSections } from './doc-code-tool-prompt.ts';

/** Anything that carries a doc prompt. */
export interface Prompted {
  __docCodePrompt: DocCodeToolPrompt;
}

/** The flat view of a doc prompt that {@link extractToolMetadata} gives and {@link DocTool} takes. */
export interface ToolMetadata
  extends Pick<PromptSections, 'purpose' | 'capabilities' | 'parameters' | 'output'> {
  name?: string;
  category?: string;
  version?: string;
  priority?: string;
  stability?: string;
}

/** Gives a tool, a tool class or a function its doc prompt, in place of any that it had. */
export function attachDocCodeToolPrompt<T extends object>(tool: T, prompt: DocCodeToolPrompt): T & Prompted {
  const property = { value: prompt, configurable: true, writable: true };
  return Object.defineProperty(tool, '__docCodePrompt', property) as T & Prompted;
}

export function hasDocCodePrompt(tool: unknown): tool is Prompted {
  return typeof (tool as Partial<Prompted> | null | undefined)?.__docCodePrompt?.format === 'function';
}

/** Reads a tool's doc prompt as flat fields, or gives `undefined` if it has none. */
export function extractToolMetadata(tool: unknown): ToolMetadata | undefined {
  if (!hasDocCodePrompt(tool)) return undefined;
  const { metadata, other, ...sections } = tool.__docCodePrompt.sections;
  return { ...other, ...metadata, ...sections };
}

/** A class decorator that gives a tool class its doc prompt. Works as a standard or a legacy decorator. */
export function DocTool(doc: DocCodeToolPrompt | ToolMetadata): (toolClass: object) => void {
  const prompt = 'format' in doc ? doc : fromMetadata(doc);
  return (toolClass) => {
    attachDocCodeToolPrompt(toolClass, prompt);
  };
}

function fromMetadata({
  purpose,
  capabilities,
  parameters,
  output,
  ...metadata
}: ToolMetadata): DocCodeToolPrompt {
  return new DocCodeToolPrompt({ metadata, purpose, capabilities, parameters, output });
}
