import type { IncomingMessage } from 'node:http';
import type { Readable } from 'node:stream';
import { proxiedRequest } from './proxied-request.ts';
import { hasProxy } from './proxy-for.ts';

const MAX_REDIRECTS = 20;
export const REDIRECTS: ReadonlySet<number> = new Set([301, 302, 303, 307, 308]);
const NO_BODY = new Set([204, 205, 304]);
const CREDENTIALS = ['authorization', 'cookie', 'x-api-key', 'api-key'];

/** `fetch`, by way of the environment's proxy. Where none is set, it is the global `fetch`. */
export async function proxiedFetch(address: string | URL, init: RequestInit = {}): Promise<Response> {
  if (!hasProxy()) return fetch(address, init);
  let url = new URL(address);
  const request = new Request(url, { ...init, signal: null });
  const headers = new Headers(request.headers);
  const signal = init.signal ?? undefined;
  let { method } = request;
  let body = request.body ? Buffer.from(await request.arrayBuffer()) : undefined;

  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const answer = await new Promise<IncomingMessage>((resolve, reject) => {
      proxiedRequest(url, {
        method,
        headers: { 'user-agent': 'node', ...Object.fromEntries(headers) },
        signal,
      })
        .on('response', resolve)
        .on('error', (cause) => reject(signal?.aborted ? signal.reason : failed(cause)))
        .end(body);
    });
    const {
      statusCode = 500,
      headers: { location },
    } = answer;
    if (!REDIRECTS.has(statusCode) || !location || init.redirect === 'manual') return toResponse(answer, url);
    answer.destroy();
    const next = new URL(location, url);
    if (init.redirect === 'error' || !/^https?:$/.test(next.protocol)) break;
    if (next.origin !== url.origin) for (const name of CREDENTIALS) headers.delete(name);
    if (statusCode === 303 ? method !== 'HEAD' : statusCode < 303 && method === 'POST') {
      [method, body] = ['GET', undefined];
      for (const name of ['content-type', 'content-length']) headers.delete(name);
    }
    url = next;
  }
  throw failed(new Error('a redirect cannot be followed'));
}

function failed(cause: Error): TypeError {
  return new TypeError('fetch failed', { cause });
}

function toResponse(answer: IncomingMessage, url: URL): Response {
  const status = Math.min(answer.statusCode ?? 500, 599);
  const { Readable } = process.getBuiltinModule('node:stream');
  if (NO_BODY.has(status)) answer.resume();
  const body = NO_BODY.has(status) ? null : (Readable.toWeb(decodedBody(answer)) as ReadableStream);
  const response = new Response(body, { status, headers: headersOf(answer) });
  return Object.defineProperty(response, 'url', { value: url.href });
}

export function headersOf(answer: IncomingMessage): Headers {
  return new Headers(
    Object.entries(answer.headers).map(([name, value]): [string, string] => [name, String(value)]),
  );
}

/** No compression is asked for, but a gateway may compress all the same. */
export function decodedBody(answer: IncomingMessage): Readable {
  const encoding = answer.headers['content-encoding']?.toLowerCase().replace(/^x-/, '');
  if (encoding !== 'gzip' && encoding !== 'deflate' && encoding !== 'br') return answer;
  const zlib = process.getBuiltinModule('node:zlib');
  const decoder = encoding === 'br' ? zlib.createBrotliDecompress() : zlib.createUnzip();
  return process.getBuiltinModule('node:stream').pipeline(answer, decoder, () => {});
}
