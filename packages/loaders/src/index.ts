export type { LoadOptions } from './load-options.ts';
export { loadPytool } from './python/load-pytool.ts';
