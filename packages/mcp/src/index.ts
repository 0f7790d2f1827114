export { connectMcp } from './client/connect-mcp.ts';
export type { ConnectMcpOptions, McpClientLike, McpServerLike } from './client/connect-options.ts';
export type { McpPrompt, McpResource, McpSource } from './client/mcp-source.ts';
export type { McpServerConfig, McpServerEntry } from './config/server-config.ts';
