import type { ModelRequest } from '@toolspan/provider';
import { type Frame, isThinking } from '../prompt/frame.ts';

export interface Sampling {
  temperature: number;
  topP?: number;
  topK?: number;
}

/**
 * Models that can think get the settings of Qwen3's model card, which warns that always taking the likeliest
 * token makes them repeat themselves. Its presence penalty is left out: calls and answers must copy text exactly.
 */
export function samplingFor(frame: Frame, request: ModelRequest): Sampling {
  if (frame.thinks === 'never') return { temperature: 0 };
  return isThinking(frame, request)
    ? { temperature: 0.6, topP: 0.95, topK: 20 }
    : { temperature: 0.7, topP: 0.8, topK: 20 };
}
