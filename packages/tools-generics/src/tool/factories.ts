import type { CallReview } from '../approval/approval.ts';
import type { InputOf, Schema } from '../schema/schema.ts';
import type { CallContext } from './call-context.ts';
import { SPEC, type ToolSpec } from './spec.ts';
import { Tool, type ToolFunction } from './tool.ts';

class FunctionTool<T extends ToolFunction> extends Tool<T> {
  use: T;

  constructor(use: T, spec: ToolSpec) {
    super();
    this.use = use;
    const given = Object.entries(spec).filter(([, value]) => value !== undefined);
    Object.defineProperty(this, SPEC, { value: Object.fromEntries(given) });
  }
}

/** Makes a tool of a function. What doc-code found in the function's types and comment fills in for `options`. */
export function factoryTool<T extends ToolFunction>(
  name: string | undefined,
  fn: T,
  options: Omit<ToolSpec, 'name'> = {},
): Tool<T> {
  if (typeof fn !== 'function') throw new TypeError(`The tool "${name}" needs a function to call.`);
  return new FunctionTool(fn, { ...options, name });
}

export interface ExplicitTool<S extends Schema, Output> extends Omit<ToolSpec, 'parameters'> {
  name: string;
  /** JSON Schema, or a Standard Schema such as zod's. Without one, any object passes. */
  inputSchema?: S;
  handler(input: InputOf<S>, context: CallContext): Output;
  review?(input: InputOf<S>): CallReview | Promise<CallReview>;
}

/** Makes a tool from an explicit schema and a handler. It needs no build step. */
export function wrapMCPTool<S extends Schema, Output>({
  name,
  handler,
  inputSchema,
  ...options
}: ExplicitTool<S, Output>): Tool<(input: InputOf<S>, context?: CallContext) => Output> {
  return factoryTool(name, handler as (input: InputOf<S>, context?: CallContext) => Output, {
    ...options,
    inputSchema: inputSchema ?? { type: 'object' },
    parameters: [{ from: 'input' }, { from: 'context' }],
  });
}
