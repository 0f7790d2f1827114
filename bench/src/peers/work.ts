/** One run: the model makes a call in each of `steps` replies, and then answers. */
export interface Work {
  tools: number;
  steps: number;
  /** The length of the text in each call's arguments. */
  keyLength?: number;
  /** Only toolspan is run on the Responses format, or given options of `createAgent`. */
  format?: 'responses';
  options?: object;
  /** How many tools each request must hold, where that is not all of them. */
  offers?: 'some';
}

export const ANSWER = 'That is all of the records.';

/** The arguments of the call in a step, counted from 1. */
export function argumentsOf(work: Work, step: number): string {
  return JSON.stringify({ key: 'k'.repeat(work.keyLength ?? 24), limit: step, order: 'newest' });
}

/** How the tool's result for that call starts. */
export function resultOf(work: Work, step: number): string {
  return `Found ${step} records under a key of ${work.keyLength ?? 24} characters.`;
}
