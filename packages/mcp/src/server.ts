export { attachRegistry } from './server/attach-registry.ts';
export { type HttpServing, type ServeHttpOptions, serveHttp } from './server/serve-http.ts';
export type { ServedPrompt, ServeOptions, Serving } from './server/serve-options.ts';
export { type ServeStdioOptions, serveStdio } from './server/serve-stdio.ts';
