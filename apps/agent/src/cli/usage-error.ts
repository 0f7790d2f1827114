/** A mistake in the command line or in what it names. It ends the command with exit code 2. */
export class UsageError extends Error {
  readonly code = 'bad_usage';
}

/** Runs `work`, and takes whatever it throws as the user's mistake. */
export function asUsage<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw new UsageError((error as Error).message, { cause: error });
  }
}
