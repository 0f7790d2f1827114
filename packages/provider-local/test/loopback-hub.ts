import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { onTestFinished, vi } from 'vitest';

export interface Hub {
  requests: IncomingMessage[];
  /** The `Range` header of each download of weights. */
  ranges: (string | undefined)[];
  /** Each answers one download of weights, in place of the hub. */
  faults: ((response: ServerResponse, bytes: Buffer) => void)[];
}

/** A hub on this machine, set as `HF_ENDPOINT`. A number in place of a repository's files is its status. */
export async function startHub(repos: Record<string, Record<string, Buffer> | number>): Promise<Hub> {
  const hub: Hub = { requests: [], ranges: [], faults: [] };
  const server = createServer((request, response) => {
    hub.requests.push(request);
    const [, repo = '', path] =
      /^(?:http:\/\/[^/]+)?(?:\/api\/models)?\/(.+?)\/(?:tree|resolve)\/main\/?(.*)$/.exec(
        request.url ?? '',
      ) ?? [];
    const files = repos[repo] ?? 404;
    if (typeof files === 'number') return void response.writeHead(files).end();
    if (!path) return void response.end(JSON.stringify(Object.entries(files).map(entryOf)));

    const bytes = files[path] ?? Buffer.alloc(0);
    const { range } = request.headers;
    if (request.method === 'GET' && isLarge(path)) {
      hub.ranges.push(range);
      const fault = hub.faults.shift();
      if (fault) return fault(response, bytes);
    }
    response.writeHead(range ? 206 : 200).end(bytes.subarray(Number(/\d+/.exec(range ?? '0'))));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  vi.stubEnv('HF_ENDPOINT', `http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
  vi.stubEnv('HF_TOKEN', '');
  return hub;
}

function isLarge(path: string): boolean {
  return /\.(gguf|safetensors)$/.test(path);
}

function entryOf([path, bytes]: [string, Buffer]) {
  const oid = createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
  const lfs = isLarge(path) ? { oid: createHash('sha256').update(bytes).digest('hex') } : undefined;
  return { type: 'file', path, size: bytes.length, oid, lfs };
}
