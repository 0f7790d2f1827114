import type { UserConfig } from 'tsdown';

// File for file, so that a benchmark can start any of its files as a process of its own.
export default {
  entry: ['src/**/*.ts', '!src/**/*.test.ts', '!src/**/fixtures/**'],
  root: 'src',
  unbundle: true,
  target: 'node20',
  fixedExtension: false,
  dts: false,
  logLevel: 'warn',
} satisfies UserConfig;
