export { type StatePaths, statePaths } from './state-paths.ts';
