import type { UsedTool } from '@toolspan/tools-generics';

const WARN_AT = 3;
const STOP_AT = 5;

/** Notices a model that sends one failing call again and again. A step in which nothing fails clears the count. */
export class RepeatedFailures {
  readonly #counts = new Map<string, number>();
  /** Why the run must stop, once it must. */
  fatal: string | undefined;

  /** What to tell the model along with this record, if its call has failed in earlier steps too. */
  warningFor(record: UsedTool): string | undefined {
    const count = record.error ? (this.#counts.get(keyOf(record)) ?? 0) + 1 : 0;
    if (count < WARN_AT) return undefined;
    return `You have repeated this same call ${count} times, and it failed each time. Change the input, use another tool, or tell the user what is in the way. If you repeat it, the run will be stopped.`;
  }

  endStep(records: readonly UsedTool[]): void {
    const failed = new Map(records.filter((record) => record.error).map((record) => [keyOf(record), record]));
    if (!failed.size) this.#counts.clear();
    for (const [key, { tool, error }] of failed) {
      const count = (this.#counts.get(key) ?? 0) + 1;
      this.#counts.set(key, count);
      if (count >= STOP_AT)
        this.fatal = `The model repeated one failing call to ${tool} ${count} times: ${error?.message.split('\n', 1)}`;
    }
  }
}

function keyOf({ tool, input, error }: UsedTool): string {
  return JSON.stringify([tool, input, error?.code]);
}
