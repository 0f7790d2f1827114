export { type FromAiSdkOptions, fromAiSdk } from './ai-sdk/from-ai-sdk.ts';
export { toAiSdk } from './ai-sdk/to-ai-sdk.ts';
export type { HandOverOptions, Tools } from './hand-over.ts';
