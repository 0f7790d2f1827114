export type { HostedModelOptions } from './hosted/options.ts';
export type {
  FinishReason,
  Model,
  ModelEvent,
  ModelReply,
  ModelRequest,
  ReasoningEffort,
  Usage,
} from './model.ts';
export { ModelError, type ModelErrorCode } from './model-error.ts';
