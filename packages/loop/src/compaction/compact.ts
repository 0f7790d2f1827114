import { type Message, type ToolDefinition, type ToolMessage, textOf } from '@toolspan/tools-generics';
import { headAndTail } from '../history/head-and-tail.ts';
import type { Run } from '../run/run.ts';
import { summarize } from './summarize.ts';

/** Compaction starts at this share of the window, which leaves room for the reply. */
const FULL = 0.8;
/** It frees this share of the room for history, so that it is rare and the prompt cache is seldom lost. */
const FREED = 0.4;
/** What stays of a faded result. */
const FADED_CHARS = 200;

/** Compacts the history if the next request would come close to the model's window. */
export async function fitWindow(run: Run, tools: readonly ToolDefinition[]): Promise<void> {
  const { window, conversation } = run.agent;
  const tokens = window.tokensOf({ system: run.system, tools, messages: conversation.messages });
  if (tokens > window.size * FULL) await compact(run, tools);
}

/**
 * Shrinks the history: old results fade first, then the older messages are summarized, and at last the
 * newest results are cut. Calls stay with their results. Resolves to whether anything was freed.
 */
export async function compact(
  run: Run,
  tools: readonly ToolDefinition[],
  { overflowed = false, force = false }: { overflowed?: boolean; force?: boolean } = {},
): Promise<boolean> {
  const { window, conversation } = run.agent;
  const size = (messages = conversation.messages): number => window.tokensOf({ messages });
  const fixed = window.tokensOf({ system: run.system, tools, messages: [] });
  const before = size();
  if (overflowed) window.shrinkBelow(fixed + before);
  const room = Math.max(window.size * FULL - fixed, overflowed ? before / 2 : window.size / 10);
  const goal = room * (1 - FREED);

  const adopt = (messages: readonly Message[], kind: 'faded' | 'summary'): void => {
    const [tokensBefore, tokensAfter] = [fixed + size(), fixed + size(messages)];
    if (tokensAfter >= tokensBefore) return;
    conversation.replace(messages, kind);
    run.emit({ type: 'compaction', kind, tokensBefore, tokensAfter });
  };

  adopt(fadeOldResults(conversation.messages, window.charsIn(before - goal)), 'faded');
  if (force || size() > goal) adopt(await summarize(run, force ? 0 : goal / 2), 'summary');
  if (size() > room) adopt(cutNewestResults(conversation.messages, window.charsIn(size() - goal)), 'faded');
  return size() < before;
}

/** Shortens results, oldest first, until about `chars` are freed. The model has yet to read the last step's. */
function fadeOldResults(messages: readonly Message[], chars: number): Message[] {
  const lastStep = messages.findLastIndex((message) => message.role === 'assistant');
  let wanted = chars;
  return messages.map((message, place) => {
    if (wanted <= 0 || place >= lastStep || message.role !== 'tool' || message.pinned) return message;
    const text = textOf(message, '\n');
    if (text.length < FADED_CHARS * 2 && message.content.every((part) => part.type === 'text'))
      return message;
    wanted -= text.length - FADED_CHARS * 2;
    return withText(message, `[An old result, shortened to save room.]\n${headAndTail(text, FADED_CHARS)}`);
  });
}

function cutNewestResults(messages: readonly Message[], chars: number): Message[] {
  const isLong = (message: Message): message is ToolMessage =>
    message.role === 'tool' && !message.pinned && textOf(message).length > FADED_CHARS * 2;
  const total = messages.filter(isLong).reduce((sum, message) => sum + textOf(message).length, 0);
  return messages.map((message) => {
    if (!isLong(message)) return message;
    const text = textOf(message, '\n');
    return withText(message, headAndTail(text, Math.max(text.length * (1 - chars / total), FADED_CHARS)));
  });
}

function withText(result: ToolMessage, text: string): ToolMessage {
  return { ...result, content: [{ type: 'text', text }] };
}
