import type { ConversationSummary } from '@toolspan/loop/store';
import { oneLine } from './plain-text.ts';

/** Tools or skills under a heading, each with the first line of its description. */
export function listing(title: string, entries: readonly { name: string; description: string }[]): string {
  const lines = entries.map(({ name, description }) => {
    const summary = oneLine(description.trim().split('\n')[0] ?? '', 110);
    return `  - ${oneLine(name, 300)}\n${summary && `      ${summary}\n`}`;
  });
  return `=== Available ${title} ===\n${lines.join('')}`;
}

export function conversationLine({ id, updated, cwd, title }: ConversationSummary): string {
  const date = new Date(updated);
  const local = new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString();
  return `${oneLine(id, 40)}  ${local.slice(0, 16).replace('T', ' ')}  ${oneLine(title, 50).padEnd(50)}  ${oneLine(cwd, 200)}\n`;
}
