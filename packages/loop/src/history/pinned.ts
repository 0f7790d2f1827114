import type { Message } from '@toolspan/tools-generics';

/** Whether a message holds instructions that must stay whole, such as a skill's. */
export function isPinned(message: Message): boolean {
  return message.role !== 'assistant' && message.pinned === true;
}
