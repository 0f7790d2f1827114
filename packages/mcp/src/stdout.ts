// Apart from the server, so that the streams can be reserved before anything else loads.
export { reserveStdin } from './server/reserve-stdin.ts';
export { reserveStdout } from './server/reserve-stdout.ts';
