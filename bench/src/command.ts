import { fileURLToPath } from 'node:url';

/** The built `toolspan` command, for `node` to run. */
export const COMMAND = fileURLToPath(new URL('../../apps/agent/dist/toolspan.js', import.meta.url));
