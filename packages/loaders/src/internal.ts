// Shared by the toolspan packages, which are released together. Not a promise to anyone else.
export { loadNewFolder } from './tool-folder/load-tools.ts';
export { walkFolder } from './tool-folder/walk-folder.ts';
