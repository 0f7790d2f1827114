export { type LoadOptions, loadToolFiles } from './loader/load-tool-files.ts';
