export type { HandOverOptions, Tools } from './hand-over.ts';
export { type FromOpenAiAgentsOptions, fromOpenAiAgents } from './openai-agents/from-openai-agents.ts';
export { toOpenAiAgents } from './openai-agents/to-openai-agents.ts';
