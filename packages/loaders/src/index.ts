export type { LoadOptions } from './load-options.ts';
export { loadPytool } from './python/load-pytool.ts';
export { loadTools } from './tool-folder/load-tools.ts';
