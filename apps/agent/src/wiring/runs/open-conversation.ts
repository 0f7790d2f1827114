import { parse } from 'node:path';
import { ConversationStore, type StoredConversation } from '@toolspan/loop/store';
import { statePaths } from '@toolspan/project';
import { UsageError } from '../../cli/usage-error.ts';
import { warn } from '../../terminal/output.ts';

export function conversationStore(): ConversationStore {
  return new ConversationStore(statePaths().conversations, { onWarning: warn });
}

/** A new conversation, or the one to resume. An empty id stands for the last one in this folder. */
export function openConversation(id: string | undefined): StoredConversation {
  const store = conversationStore();
  if (id === undefined) return store.create();
  const wanted = id || lastHere(store);
  const file = wanted && store.find(wanted);
  if (file) return store.open(parse(file).name);
  const missing = id
    ? `No single conversation has the id "${id}"`
    : 'This folder has no conversation to resume';
  throw new UsageError(`${missing}. See them with: toolspan conversations`);
}

function lastHere(store: ConversationStore): string | undefined {
  for (const { cwd, id } of store.list()) if (cwd === process.cwd()) return id;
  return undefined;
}
