import type { UserConfig } from 'tsdown';

/** The build that every library shares. Each entry becomes `dist/NAME.js` and `dist/NAME.d.ts`. */
export function library(entry: Record<string, string>, overrides: UserConfig = {}): UserConfig {
  return {
    entry,
    format: 'esm',
    target: 'node20',
    fixedExtension: false,
    dts: { oxc: true },
    logLevel: 'warn',
    ...overrides,
  };
}
