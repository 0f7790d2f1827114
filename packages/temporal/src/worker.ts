export type { WorkerTools } from './worker/catalog.ts';
export { runWorker, type WorkerOptions } from './worker/run-worker.ts';
