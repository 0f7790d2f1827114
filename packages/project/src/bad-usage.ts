/** An error that the user must put right before anything can start. */
export function badUsage(message: string): Error & { code: 'bad_usage' } {
  return Object.assign(new Error(message), { code: 'bad_usage' as const });
}
