import { ALL_KEYS, environmentWithout, outputWithout } from 'toolspan-system/api-keys';
import { workspace } from '../workspace.ts';

/** How much is kept of each end of a child's output. */
export const KEPT_BYTES: number = 512 * 1024;

export function childEnvironment(extra: Record<string, string> = {}): Record<string, string> {
  return { ...environmentWithout(ALL_KEYS, workspace().env), ...extra };
}

export function withoutKeys(output: string): string {
  return outputWithout(ALL_KEYS, workspace().env, output);
}
