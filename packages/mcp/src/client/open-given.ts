import { linkOver, type SdkClient } from './client-link.ts';
import type { McpClientLike, McpServerLike } from './connect-options.ts';
import type { Link, LinkHost } from './link.ts';

/** Borrows a user's client. Its handlers stay as they are, and closing the link leaves it connected. */
export async function openClient(client: McpClientLike, host: LinkHost): Promise<Link> {
  const { transport } = client as unknown as SdkClient;
  if (!transport) throw new Error('The client is not connected. Await its connect() first.');
  // A client has one handler for each notification, and that may be its owner's, so this listens below it.
  const deliver = transport.onmessage;
  const listen: typeof deliver = (message, extra) => {
    deliver?.(message, extra);
    if ('method' in message && String(message.method).endsWith('/list_changed')) host.onListChanged();
  };
  transport.onmessage = listen;
  return linkOver(client, {
    async close() {
      if (transport.onmessage === listen) transport.onmessage = deliver;
    },
  });
}

/** Connects to a user's server in this process. */
export async function openServer(server: McpServerLike, host: LinkHost, signal: AbortSignal): Promise<Link> {
  const { InMemoryTransport } = await import('@modelcontextprotocol/client');
  const { connectClient } = await import('./sdk-client.ts');
  const [near, far] = InMemoryTransport.createLinkedPair();
  await server.connect(far as never);
  const client = await connectClient(near, 'legacy', host, signal);
  return linkOver(client, { close: () => client.close() });
}
