// Shared by the toolspan packages, which are released together. Not a promise to anyone else.
// It does not load the SDK, so the streams can be reserved before anything else loads.
export { reserveStdin } from './server/reserve-stdin.ts';
export { reserveStdout } from './server/reserve-stdout.ts';
