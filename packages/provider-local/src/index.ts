export { local } from './local.ts';
export type { LocalOptions, LocalProgress } from './options.ts';
