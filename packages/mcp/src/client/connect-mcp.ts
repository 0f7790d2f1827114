import { resolve } from 'node:path';
import { parseMcpSpec } from '../config/parse-spec.ts';
import type { McpServerEntry } from '../config/server-config.ts';
import type { ConnectMcpOptions, McpClientLike, McpServerLike } from './connect-options.ts';
import { Connection } from './connection.ts';
import type { OpenLink } from './link.ts';
import { type McpSource, ServerSource } from './mcp-source.ts';
import { openClient, openServer } from './open-given.ts';
import { openStdio } from './open-stdio.ts';
import { maxMessageBytes } from './oversize.ts';
import { rootsOf } from './roots.ts';
import { startsThisProcess } from './server-environment.ts';

const DEFAULT_START_TIMEOUT_MS = 30_000;

interface Target {
  open: OpenLink;
  entry?: McpServerEntry;
}

/**
 * Connects to an MCP server, and gives its tools as a source for a registry. The server is a config entry,
 * a URL, a command line, or your own `Client` or `McpServer` of the 1.x or 2.x SDK.
 * It never rejects: a server that fails is a source with `problems` and no tools.
 */
export async function connectMcp(
  server: McpServerEntry | string | McpClientLike | McpServerLike,
  options: ConnectMcpOptions = {},
): Promise<McpSource> {
  const cwd = resolve(options.cwd ?? '');
  const { open, entry } = targetOf(server, cwd, options);
  const connection = new Connection({
    name: options.name ?? entry?.name,
    open,
    roots: entry ? rootsOf(entry, cwd) : [cwd],
    startTimeoutMs: entry?.startTimeoutMs ?? options.startTimeoutMs ?? DEFAULT_START_TIMEOUT_MS,
    onLog: options.onLog,
  });
  const source = new ServerSource(connection, {
    deny: [...(options.deny ?? []), ...(entry?.deny ?? [])],
    only: entry?.only,
  });
  const isSelf = entry?.command !== undefined && startsThisProcess(entry, resolve(cwd, entry.cwd ?? ''));
  if (!isSelf) await source.update();
  return source;
}

function targetOf(server: Parameters<typeof connectMcp>[0], cwd: string, options: ConnectMcpOptions): Target {
  try {
    const given = typeof server === 'string' ? parseMcpSpec(server) : server;
    if ('listTools' in given) return { open: (host) => openClient(given, host) };
    if ('connect' in given) return { open: (host, signal) => openServer(given, host, signal) };
    const maxBytes = maxMessageBytes(options.maxResultBytes);
    if (given.command !== undefined) {
      const setting = { cwd: resolve(cwd, given.cwd ?? ''), maxBytes };
      return { entry: given, open: (host, signal) => openStdio(given, setting, host, signal) };
    }
    if (given.url === undefined) throw new Error('It needs a "command" or a "url".');
    let opener: OpenLink | undefined;
    const open: OpenLink = async (host, signal) => {
      opener ??= (await import('./open-http.ts')).httpOpener(given, { ...options, maxBytes }, host);
      return opener(host, signal);
    };
    return { entry: given, open };
  } catch (error) {
    return { open: () => Promise.reject(error) };
  }
}
