import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { awkwardServer } from './fixtures/awkward-server.js';

export interface Site {
  sessions: Map<string, StreamableHTTPServerTransport | SSEServerTransport>;
  handle(request: IncomingMessage, response: ServerResponse): Promise<void>;
}

/** The awkward server at /mcp over Streamable HTTP, and at /sse over the older transport. */
export function awkwardSite(): Site {
  const sessions: Site['sessions'] = new Map();
  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { pathname, searchParams } = new URL(request.url ?? '', 'http://localhost');
    const id = searchParams.get('sessionId') ?? request.headers['mcp-session-id'];
    const known = sessions.get(String(id));
    if (known instanceof SSEServerTransport) return known.handlePostMessage(request, response);
    if (known) return known.handleRequest(request, response);
    if (pathname === '/sse' && request.method === 'GET') {
      const transport = new SSEServerTransport('/messages', response);
      sessions.set(transport.sessionId, transport);
      return awkwardServer().connect(transport);
    }
    if (id || pathname !== '/mcp') return void response.writeHead(404).end();
    const transport: StreamableHTTPServerTransport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (session) => void sessions.set(session, transport),
      onsessionclosed: (session) => void sessions.delete(session),
    });
    await awkwardServer().connect(transport);
    return transport.handleRequest(request, response);
  }
  return { sessions, handle };
}
