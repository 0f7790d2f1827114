/** A batch that can't start. Nothing has been called, and no result is lost. */
export class BatchError extends Error {
  override readonly name = 'BatchError';
  readonly code = 'bad_usage';
}
