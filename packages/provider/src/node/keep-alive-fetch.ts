// Node only, and loaded only there. An `import` of node:http would cost more than many requests.
import type { Agent, IncomingMessage } from 'node:http';

const CONNECT_TIMEOUT_MS = 10_000;
/** A local model may read a long prompt for minutes before it sends a byte. */
const SILENCE_TIMEOUT_MS = 600_000;
/** A router may forget a connection that rests for long, and tell neither end. */
const IDLE_TIMEOUT_MS = 30_000;
const REDIRECTS = new Set<unknown>([301, 302, 303, 307, 308]);

const agents = new Map<string, Agent>();
const redirecting = new Set<string>();

/**
 * The `fetch` that the SDKs are given: node:http on connections that stay open, with no web streams in
 * between. The body of a good answer can only be iterated. Whatever it cannot do as `fetch` would, it hands to `fetch`.
 */
export const keepAliveFetch: typeof fetch = async (input, init = {}) => {
  const isPlain = typeof input === 'string' && typeof init.body === 'string';
  if (!isPlain || redirecting.has(input) || isFetchCustomized()) return fetch(input, init);
  const answer = await send(new URL(input), init, Buffer.from(init.body as string));
  const status = answer.statusCode ?? 500;
  if (REDIRECTS.has(status)) {
    answer.resume();
    redirecting.add(input);
    return fetch(input, init);
  }
  const headers = new Headers();
  for (const [name, value] of Object.entries(answer.headers)) headers.set(name, String(value));
  const body = decoded(answer);
  if (status < 400)
    return Object.defineProperty(new Response(null, { status, headers }), 'body', { value: body });
  const chunks: Uint8Array[] = [];
  for await (const chunk of body) chunks.push(chunk);
  return new Response(Buffer.concat(chunks), { status: Math.min(status, 599), headers });
};

/** Proxies, mocks and tracing all hook into the global `fetch` or its dispatcher, so then it must be used. */
function isFetchCustomized(): boolean {
  if (!/undici|fetchImpl/i.test(Function.prototype.toString.call(fetch))) return true;
  const dispatcher: object | undefined = Reflect.get(globalThis, Symbol.for('undici.globalDispatcher.1'));
  if (!dispatcher) return Boolean(process.env.NODE_USE_ENV_PROXY);
  const key = Object.getOwnPropertySymbols(dispatcher).find((symbol) => symbol.description === 'options');
  return dispatcher.constructor.name !== 'Agent' || !key || Boolean(Reflect.get(dispatcher, key)?.connect);
}

function send(url: URL, init: RequestInit, body: Buffer): Promise<IncomingMessage> {
  const http =
    url.protocol === 'https:'
      ? process.getBuiltinModule('node:https')
      : process.getBuiltinModule('node:http');
  const agent = agents.get(url.protocol) ?? new http.Agent({ keepAlive: true, timeout: IDLE_TIMEOUT_MS });
  agents.set(url.protocol, agent);
  const given = init.headers instanceof Headers ? init.headers : new Headers(init.headers);
  const headers = { ...Object.fromEntries(given), 'content-length': body.length };
  const { signal } = init;

  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    let answer: IncomingMessage | undefined;
    const request = http.request(url, { method: init.method, headers, agent }, (incoming) => {
      answer = incoming;
      // The reader gets the error from the iterator, even if it comes before the first read.
      incoming.on('error', () => {});
      resolve(incoming);
    });
    const stop = (error: Error): void => void (answer ?? request).destroy(error);
    const abort = (): void => stop(signal?.reason);
    signal?.addEventListener('abort', abort);
    request.on('close', () => signal?.removeEventListener('abort', abort));
    request.setTimeout(SILENCE_TIMEOUT_MS, () => stop(new Error('the server went silent')));
    request.on('socket', (socket) => {
      if (!socket.connecting) return;
      const giveUp = (): void =>
        stop(Object.assign(new Error('no answer to the connection'), { code: 'CONNECT_TIMEOUT' }));
      const timer = setTimeout(giveUp, CONNECT_TIMEOUT_MS);
      socket.once('connect', () => clearTimeout(timer)).once('close', () => clearTimeout(timer));
    });
    request.on('error', (error: NodeJS.ErrnoException) => {
      if (answer) return;
      if (signal?.aborted) reject(signal.reason);
      // The server closed an idle connection just as it was taken up again.
      else if (request.reusedSocket && /ECONNRESET|EPIPE/.test(error.code ?? ''))
        resolve(send(url, init, body));
      else reject(new TypeError('fetch failed', { cause: error }));
    });
    request.end(body);
  });
}

/** No compression is asked for, but a gateway may compress all the same. */
function decoded(answer: IncomingMessage): AsyncIterable<Uint8Array> {
  const encoding = answer.headers['content-encoding'];
  if (encoding !== 'gzip' && encoding !== 'deflate' && encoding !== 'br') return answer;
  const zlib = process.getBuiltinModule('node:zlib');
  const decoder = encoding === 'br' ? zlib.createBrotliDecompress() : zlib.createUnzip();
  return process.getBuiltinModule('node:stream').pipeline(answer, decoder, () => {});
}
