import manifest from '../../package.json' with { type: 'json' };

/** How toolspan introduces itself, as a client and as a server. */
export const IDENTITY: { name: string; version: string } = { name: 'toolspan', version: manifest.version };
