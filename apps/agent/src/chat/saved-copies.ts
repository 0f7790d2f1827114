import { copyFileSync, existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { StoredConversation } from '@toolspan/loop/store';
import { conversationStore } from '../wiring/runs/open-conversation.ts';

function fileName(name: string): string {
  return name.endsWith('.jsonl') ? name : `${name}.jsonl`;
}

/** Copies a conversation's file, and gives the copy's name. It replaces nothing but another conversation. */
export function saveCopy(conversation: StoredConversation, name: string): string {
  if (!existsSync(conversation.file)) throw new Error('There is nothing to save yet.');
  const file = fileName(name);
  if (existsSync(file)) conversationStore().entries(resolve(file));
  copyFileSync(conversation.file, file);
  return file;
}

/** Starts a new conversation from a saved copy, which stays as it is. Gives nothing if there is no such file. */
export function loadCopy(name: string): StoredConversation | undefined {
  const file = resolve(fileName(name));
  if (!existsSync(file)) return undefined;
  const store = conversationStore();
  const entries = store.entries(file);
  const conversation = store.create();
  for (const entry of entries) conversation.append(entry);
  return conversation;
}
