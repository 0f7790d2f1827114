import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';

/** The loopback address that the browser returns to after a login. */
export interface CallbackListener {
  readonly port: number;
  /** Only a visit that brings this back is taken. */
  readonly state: string;
  readonly visited: Promise<URLSearchParams>;
  close(): void;
}

export async function listenForCallback(port: number): Promise<CallbackListener> {
  const server = process.getBuiltinModule('node:http').createServer();
  const state = randomUUID();
  const visited = new Promise<URLSearchParams>((resolve) => {
    server.on('request', (request, response) => {
      const query = new URLSearchParams(request.url?.split('?').slice(1).join('?'));
      const expected = query.get('state') === state;
      response.writeHead(expected ? 200 : 400, {
        'content-type': 'text/plain; charset=utf-8',
        connection: 'close',
      });
      if (!expected) response.end('This is not the login that toolspan is waiting for.');
      else if (query.has('code')) response.end('You can close this page and return to toolspan.');
      else response.end('The login failed. Return to toolspan for the reason.');
      if (expected) response.once('close', () => resolve(query));
    });
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    state,
    visited,
    close: () => void server.close().closeAllConnections(),
  };
}
