import { attachDocCodeToolPrompt } from '../prompt/attach-prompt.ts';
import { DocCodeToolPrompt } from '../prompt/doc-code-tool-prompt.ts';
import { specOn, type ToolSpec } from './spec.ts';

// biome-ignore lint/suspicious/noExplicitAny: only `any` lets every function be a ToolFunction and still be called.
export type ToolFunction = (...args: any[]) => unknown;

/** A function that a model can call. Set `use` in a subclass, or make one with `factoryTool` or `wrapMCPTool`. */
export abstract class Tool<T extends ToolFunction = ToolFunction> {
  abstract use: T;
  /** What a model is told about this tool. */
  declare __docCodePrompt: DocCodeToolPrompt | undefined;

  /** Calls the function directly, with no checks and no tracking: those belong to the registry's pipeline. */
  execute(...args: Parameters<T>): Promise<Awaited<ReturnType<T>>> {
    // Not `async`: that would wrap the function's own promise in a second one.
    try {
      return Promise.resolve(this.use(...args)) as Promise<Awaited<ReturnType<T>>>;
    } catch (error) {
      return Promise.reject(error);
    }
  }
}

// Declared as a field, so that a subclass may be one too: TypeScript lets no field override an accessor.
Object.defineProperty(Tool.prototype, '__docCodePrompt', {
  get(this: Tool) {
    const prompt = findPrompt(this);
    if (prompt) attachDocCodeToolPrompt(this, prompt);
    return prompt;
  },
  set(this: Tool, prompt: DocCodeToolPrompt) {
    attachDocCodeToolPrompt(this, prompt);
  },
});

/** A tool's spec: its function's, under its class's, under its own. */
export function specOf(tool: Tool): ToolSpec {
  return { ...specOn(tool.use), ...specOn(tool.constructor), ...specOn(tool) };
}

function findPrompt(tool: Tool): DocCodeToolPrompt | undefined {
  const { name, description } = specOf(tool);
  const prompt =
    specOn(tool)?.prompt ??
    attached(tool.constructor) ??
    specOn(tool.constructor)?.prompt ??
    attached(tool.use) ??
    specOn(tool.use)?.prompt ??
    (description ? { purpose: description } : undefined);
  if (!prompt || 'format' in prompt) return prompt;
  return new DocCodeToolPrompt({ ...prompt, metadata: { ...prompt.metadata, ...(name && { name }) } });
}

/** A marked function carries a plain stand-in for its prompt, since generated code imports nothing. Its spec is better. */
function attached(holder: object): DocCodeToolPrompt | undefined {
  const prompt = (holder as Partial<Tool>).__docCodePrompt;
  return typeof prompt?.setPurpose === 'function' ? prompt : undefined;
}
