import { AsyncLocalStorage } from 'node:async_hooks';

/** The row of a batch that the running code works for, so that a question can name it. */
export const askingRow: AsyncLocalStorage<number> = new AsyncLocalStorage();
