import { type Message, textOf } from '@toolspan/tools-generics';
import { note } from '../terminal/output.ts';
import { oneLine } from '../terminal/plain-text.ts';

const SHOWN_CHARS = 240;

/** Reminds the user where a conversation stood: its last prompt, and the last words in answer to it. */
export function showLastExchange(messages: readonly Message[]): void {
  const at = messages.findLastIndex(({ role }) => role === 'user');
  const prompt = messages[at];
  const answer = messages.slice(at + 1).findLast((each) => each.role === 'assistant' && textOf(each).trim());
  if (prompt) note(`  You: ${oneLine(textOf(prompt, ' '), SHOWN_CHARS)}`);
  if (answer) note(`  Model: ${oneLine(textOf(answer), SHOWN_CHARS)}`);
}
