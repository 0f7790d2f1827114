export { parseMcpSpec } from './config/parse-spec.ts';
export { type McpConfig, type ReadMcpConfigOptions, readMcpConfig } from './config/read-config.ts';
export type { McpServerConfig } from './config/server-config.ts';
