// Apart from the server, so that stdout can be reserved before anything else loads.
export { reserveStdout } from './server/reserve-stdout.ts';
