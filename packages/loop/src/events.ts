import type { ModelErrorCode, ModelEvent, ModelReply, Usage } from '@toolspan/provider';
import type { CallEvent, Problem, UsedTool } from '@toolspan/tools-generics';

/** Everything that happens in a run, in order. The first event is `run_start` and the last is `run_end`. */
export type AgentEvent =
  | { type: 'run_start'; model: string }
  | { type: 'step_start'; step: number }
  | Exclude<ModelEvent, { type: 'finish' | 'warning' }>
  | ({ type: 'reply'; durationMs: number } & ModelReply)
  | CallEvent
  /** Something to warn the user of. Each is told once in a run. */
  | { type: 'problem'; problem: Problem }
  | { type: 'compaction'; kind: 'faded' | 'summary'; tokensBefore: number; tokensAfter: number }
  /** An event of a run that a tool started. */
  | { type: 'nested'; event: AgentEvent }
  | { type: 'run_end'; result: RunResult };

/** Only `stop` means that the model finished its answer. */
export type StopReason =
  'stop' | 'length' | 'refusal' | 'max_steps' | 'repeated_failure' | 'cancelled' | 'error';

export interface RunError {
  code: ModelErrorCode | Exclude<StopReason, 'stop'>;
  message: string;
}

export interface RunResult {
  /** The text of the model's last reply. */
  text: string;
  usedTools: UsedTool[];
  stopReason: StopReason;
  /** Summed over every request, those of nested runs and summaries included. */
  usage: Usage;
  problems: Problem[];
  /** Present unless `stopReason` is `stop`. */
  error?: RunError;
}
