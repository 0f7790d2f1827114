export { BatchError } from './batch-error.ts';
export { type CallJobOptions, callJob } from './jobs/call-job.ts';
export { graphJob } from './jobs/graph-job.ts';
export type { InputFormat, Job, RowContext, RowResult } from './jobs/job.ts';
export { promptJob } from './jobs/prompt-job.ts';
export { type BatchEvent, type BatchOptions, type BatchSummary, runBatch } from './run-batch.ts';
export { Throttle } from './throttle.ts';
