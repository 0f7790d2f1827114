// Shared by the toolspan packages, which are released together. Not a promise to anyone else.
export { isTooDeep } from './history/prune-calls.ts';
export { toAnswerSchema } from './run/check-answer.ts';
