import type { Message } from '@toolspan/tools-generics';
import { isRecord } from '@toolspan/tools-generics/internal';

/** Whether a value from a file or from plain JavaScript is a message that every adapter can send. */
export function isMessage(value: unknown): value is Message {
  if (!isRecord(value) || !Array.isArray(value.content)) return false;
  const { role, content, callId, name } = value;
  const isResult = role === 'tool' && typeof callId === 'string' && typeof name === 'string';
  return (isResult || role === 'user' || role === 'assistant') && content.every((part) => isPart(part, role));
}

function isPart(part: unknown, role: unknown): boolean {
  if (!isRecord(part)) return false;
  const has = (field: string): boolean => typeof part[field] === 'string';
  if (part.type === 'text') return has('text');
  if (role !== 'assistant') return part.type === 'image' && has('data') && has('mimeType');
  if (part.type === 'call') return has('id') && has('name') && part.input !== undefined;
  return part.type === 'reasoning' && has('text');
}

/**
 * Reads a history that a user or a tool wrote. Plain JavaScript tends to write `content` as a string, or add a
 * system role. What can't be sent is left out, and a message that needs no change keeps its identity.
 */
export function readMessages(messages: unknown): Message[] {
  return (Array.isArray(messages) ? messages : []).flatMap((message): Message[] => {
    if (isMessage(message)) return [message];
    if (!isRecord(message)) return [];
    const role = message.role === 'assistant' || message.role === 'tool' ? message.role : 'user';
    const content = [message.content]
      .flat()
      .map((part) => (typeof part === 'string' ? { type: 'text', text: part } : part))
      .filter((part) => isPart(part, role));
    const read = { ...(role === 'tool' && { name: '' }), ...message, role, content };
    return isMessage(read) ? [read] : [];
  });
}
