import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { createServer, type RequestListener, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type CallOptions, callTool, ToolRegistry, type UsedTool } from '@toolspan/tools-generics';
import { onTestFinished } from 'vitest';
import { connectMcp, type McpServerEntry, type McpSource } from '../src/index.ts';

export const PATIENTLY = { timeout: 30_000, interval: 50 };

export function fixture(name: string): string {
  return fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));
}

export function installed(name: string): string {
  return fileURLToPath(
    new URL(`../node_modules/@modelcontextprotocol/${name}/dist/index.js`, import.meta.url),
  );
}

export function awkward(name = 'awkward', env: Record<string, string> = {}): McpServerEntry {
  return {
    name,
    command: process.execPath,
    args: [fixture('awkward-server.js')],
    env: { LABEL: name, ...env },
  };
}

export function temporaryFolder(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'toolspan-mcp-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export interface Connected {
  source: McpSource;
  registry: ToolRegistry;
  names(): string[];
  call(name: string, input?: unknown, options?: CallOptions): Promise<UsedTool>;
}

/** Connects a server to a registry of its own, for the length of the test. */
export async function connected(...args: Parameters<typeof connectMcp>): Promise<Connected> {
  const source = await connectMcp(...args);
  onTestFinished(() => source.close());
  const registry = new ToolRegistry([source]);
  return {
    source,
    registry,
    names: () => registry.list().map((tool) => tool.name),
    call: (name, input, options) => callTool({ name, input }, { ...options, registry }),
  };
}

/** Serves on a free loopback port for the length of the test. */
export async function listening(listener: RequestListener): Promise<{ origin: string; server: Server }> {
  const server = createServer(listener);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, server };
}

/** A zombie does not count: in a container, nobody may be there to collect it. */
export function isRunning(pid: unknown): boolean {
  try {
    process.kill(Number(pid), 0);
    const state =
      process.platform === 'linux' ? ['cat', `/proc/${pid}/stat`] : ['ps', '-o', 'stat=', '-p', String(pid)];
    return !/(?:^|\) )Z/.test(execFileSync(state[0] as string, state.slice(1), { stdio: 'pipe' }).toString());
  } catch {
    return false;
  }
}

/** A program that .ci/install/mcp.sh provides. */
export function provided(variable: string): string {
  const path = process.env[variable];
  if (!path) throw new Error(`${variable} is not set. Run the integration tests through .ci/run.`);
  return path;
}
