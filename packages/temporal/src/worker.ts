export { runWorker, type WorkerOptions } from './worker/run-worker.ts';
