export const MAX_SHOWN = 20;

/** A graph that can't be run. Nothing has been called. */
export class GraphError extends Error {
  override readonly name = 'GraphError';
  readonly code = 'bad_usage';
  /** Each begins with its place. Of those that the message leaves out, that is only the file. */
  readonly faults: readonly string[];

  constructor(faults: readonly string[]) {
    const more = faults.length > MAX_SHOWN ? [`… and ${faults.length - MAX_SHOWN} more.`] : [];
    super([...faults.slice(0, MAX_SHOWN), ...more].join('\n'));
    this.faults = faults;
  }
}
