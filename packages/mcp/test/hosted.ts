import { PassThrough } from 'node:stream';
import {
  Client as Client2,
  StreamableHTTPClientTransport as Http2,
  InMemoryTransport,
} from '@modelcontextprotocol/client';
import { Client as Client1 } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as Http1 } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { McpServer as McpServer1 } from '@modelcontextprotocol/sdk/server/mcp.js';
import * as types1 from '@modelcontextprotocol/sdk/types.js';
import { McpServer as McpServer2 } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { expect, onTestFinished } from 'vitest';
import { attachRegistry, type ServeHttpOptions, serveHttp, serveStdio } from '../src/server.ts';
import { servedTools } from './fixtures/served-tools.js';

type Elicit = (params: { message: string }) => object;
type Route = 'stdio' | 'http' | 'a 1.x McpServer' | 'a 2.x McpServer';

export const INFO = { name: 'host', version: '1' };

/** Serves the sample registry by the given route, to a host on the given SDK. The 2.x host asks for 2026-07-28. */
export async function hosted(
  sdk: '1.x' | '2.x',
  route: Route,
  options: ServeHttpOptions = {},
  elicit?: Elicit,
) {
  const { registry, trace } = servedTools();
  const changes: string[] = [];
  const capabilities = elicit ? { elicitation: {} } : {};
  const follow = (list: string) => ({
    autoRefresh: false,
    debounceMs: 0,
    onChanged: () => changes.push(list),
  });
  const listChanged = { tools: follow('tools'), prompts: follow('prompts') };
  const client =
    sdk === '1.x'
      ? new Client1(INFO, { capabilities, listChanged })
      : new Client2(INFO, { capabilities, listChanged, versionNegotiation: { mode: 'auto' } });
  if (elicit)
    client.setRequestHandler(
      sdk === '1.x' ? types1.ElicitRequestSchema : 'elicitation/create',
      ({ params }) => elicit(params),
    );

  if (route === 'http') {
    const serving = await serveHttp(registry, options);
    onTestFinished(() => serving.close());
    await client.connect(new (sdk === '1.x' ? Http1 : Http2)(new URL(serving.url)));
  } else if (route === 'stdio') {
    const [input, output] = [new PassThrough(), new PassThrough()];
    const serving = serveStdio(registry, { ...options, input, output });
    onTestFinished(() => serving.close());
    await client.connect(new StdioServerTransport(output, input));
  } else {
    const server = new (route === 'a 1.x McpServer' ? McpServer1 : McpServer2)(INFO);
    attachRegistry(server, registry, options);
    const [near, far] = InMemoryTransport.createLinkedPair();
    await server.connect(far);
    await client.connect(near);
  }
  onTestFinished(() => client.close());
  const call = (name: string, args: object = {}, extra: object = {}) =>
    client.callTool({ name, arguments: args }, ...(sdk === '1.x' ? [undefined, extra] : [extra]));
  return { client, call, registry, trace, changes };
}

export const says = (part: string) => [expect.objectContaining({ text: expect.stringContaining(part) })];
