// Shared by the toolspan packages, which are released together. Not a promise to anyone else.
export { typeScriptFlags } from './node-flags.ts';
