import type { AssistantMessage, Json } from '@toolspan/tools-generics';
import { isDeeper } from '@toolspan/tools-generics/internal';

/**
 * Cuts the inputs of a reply's calls off one level past `maxDepth`. The pipeline still refuses such a call,
 * and the history holds nothing so deep that writing it out would overflow the stack.
 */
export function pruneCalls(message: AssistantMessage, maxDepth: number): AssistantMessage {
  if (!message.content.some((part) => part.type === 'call' && isDeeper(part.input, maxDepth))) return message;
  const content = message.content.map((part) =>
    part.type === 'call' ? { ...part, input: prune(part.input, maxDepth) } : part,
  );
  return { ...message, content };
}

/** Whether a value is nested so deep that writing it as JSON might overflow the stack. */
export function isTooDeep(value: unknown): boolean {
  return isDeeper(value, 1000);
}

function prune(value: Json, levels: number): Json {
  if (typeof value !== 'object' || value === null) return value;
  if (levels <= 0) return [];
  if (Array.isArray(value)) return value.map((item) => prune(item, levels - 1));
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, prune(child, levels - 1)]));
}
