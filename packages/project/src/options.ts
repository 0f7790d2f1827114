import type { ConnectMcpOptions } from '@toolspan/mcp';
import type { ReadMcpConfigOptions } from '@toolspan/mcp/config';
import type { Environment } from './state-paths.ts';
import type { TrustOptions } from './trust/decide-trust.ts';

/** What the command's source flags say. Naming a path or a server is consent to run it. */
export interface ProjectOptions extends TrustOptions {
  cwd?: string | undefined;
  env?: Environment | undefined;
  /** TypeScript, JavaScript or Python files, or folders of them. */
  tools?: readonly string[] | undefined;
  pytools?: readonly string[] | undefined;
  skills?: readonly string[] | undefined;
  /** URLs or command lines. */
  mcp?: readonly string[] | undefined;
  mcpConfigs?: readonly string[] | undefined;
  /** Globs of MCP tools to hide. */
  mcpDeny?: readonly string[] | undefined;
  /** Drops everything that is not named, except the settings. */
  only?: boolean | undefined;
  /** Wins over the settings' `startTimeoutSeconds`. */
  startTimeoutMs?: number | undefined;
  /** Answers `${input:id}` in an MCP config. It is not called for a folder that is not trusted. */
  input?: ReadMcpConfigOptions['input'] | undefined;
  /** Sends the user to an MCP server's login page. */
  onAuthorize?: ConnectMcpOptions['onAuthorize'] | undefined;
  /** Gets the loaders' notices, and what tools print outside a call. */
  onLog?: ((text: string, source: string) => void) | undefined;
  /** Gets the log messages and stderr of MCP servers, which are often many. */
  onServerLog?: ((text: string, source: string) => void) | undefined;
}
