import { runTurbo } from './run-turbo.js';

runTurbo(process.argv.slice(2));
