export { openaiChat } from './chat/openai-chat.ts';
export { openai } from './responses/openai.ts';
