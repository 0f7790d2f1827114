import type { RunResult } from '@toolspan/loop';
import type { Json, JsonObject, UsedTool } from '@toolspan/tools-generics';
import type { Table, Wanted } from '../rows/table.ts';

/** A run's result, or a call's record. */
export type RowResult = RunResult | UsedTool;

export interface RowContext {
  /** Counted from 1. */
  row: number;
  /** The same for as long as the job and this row's values are. */
  key: string;
  /** The row has failed before. */
  isRetry: boolean;
  signal: AbortSignal | undefined;
}

/** How a job reads rows and words a failure, wherever it runs. */
export interface JobShape<Task extends Json = Json> extends Wanted {
  /** What decides the results. If it changes, the batch is another one. */
  identity: unknown;
  /** How many rows go side by side, unless the caller says. */
  concurrency?: number | undefined;
  /** The work of one row. In CSV every value is text. Throws if the row can't be used. */
  taskOf(values: JsonObject, table: Pick<Table, 'format' | 'delimiter'>): Task;
  failure(code: 'invalid_input' | 'error', message: string): RowResult;
}

/** What a batch does with each row. */
export interface Job<Task extends Json = Json> extends JobShape<Task> {
  /** A failed row is a result. A rejection stops the batch, and leaves the row to do. */
  perform(task: Task, context: RowContext): Promise<RowResult>;
}

export function failedRun(code: 'invalid_input' | 'error', message: string): RunResult {
  return {
    text: '',
    usedTools: [],
    stopReason: 'error',
    usage: { inputTokens: 0, outputTokens: 0, cachedInputTokens: 0 },
    problems: [],
    error: { code: code as 'error', message },
  };
}
