import { hasDocCodePrompt } from '../prompt/attach-prompt.ts';
import { factoryTool } from './factories.ts';
import { specOn } from './spec.ts';
import type { Tool, ToolFunction } from './tool.ts';

/** A tool, a tool class that takes no arguments, or a function. */
export type ToolLike = Tool | (new () => Tool) | ToolFunction;

/** True for a tool, a tool class, or a function that was marked as a tool. False for a helper. */
export function isToolLike(value: unknown): value is ToolLike {
  if (typeof value !== 'function') return isTool(value);
  return isToolClass(value) || specOn(value) !== undefined || hasDocCodePrompt(value);
}

export function toTool(value: ToolLike): Tool {
  const tool =
    typeof value !== 'function' ? value : isToolClass(value) ? new value() : factoryTool(undefined, value);
  if (isTool(tool)) return tool;
  if (value instanceof Promise) throw new TypeError('Not a tool, but a promise. Await it.');
  throw new TypeError('Not a tool: expected a function, or a Tool whose `use` is a function.');
}

// Tools are known by shape rather than by `instanceof`, so that two copies of this package agree.
function isTool(value: unknown): value is Tool {
  const tool = value as Partial<Tool> | null | undefined;
  return typeof tool?.use === 'function' && typeof tool.execute === 'function';
}

function isToolClass(value: object): value is new () => Tool {
  return 'prototype' in value && '__docCodePrompt' in Object(value.prototype);
}
