export { describeMcpServer } from './config/describe-server.ts';
export { parseMcpSpec } from './config/parse-spec.ts';
export { type McpConfig, type ReadMcpConfigOptions, readMcpConfig } from './config/read-config.ts';
export type { McpServerConfig, McpServerEntry, OAuthSettings } from './config/server-config.ts';
