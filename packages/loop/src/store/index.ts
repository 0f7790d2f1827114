export type { StoredEntry } from './conversation-file.ts';
export { ConversationStore, type ConversationSummary } from './conversation-store.ts';
export type { StoredConversation, WriterOptions } from './stored-conversation.ts';
