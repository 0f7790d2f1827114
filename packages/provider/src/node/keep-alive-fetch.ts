// Node only, and loaded only there. An `import` of node:http would cost more than many requests.
import type { Agent, IncomingMessage } from 'node:http';
import { decodedBody, headersOf, proxiedFetch, proxiedRequest, REDIRECTS } from 'toolspan-system/proxy';

const CONNECT_TIMEOUT_MS = 10_000;
/** A local model may read a long prompt for minutes before it sends a byte. */
const SILENCE_TIMEOUT_MS = 600_000;
/** A router may forget a connection that rests for long, and tell neither end. */
const IDLE_TIMEOUT_MS = 30_000;

const agents = new Map<string, Agent>();
const redirecting = new Set<string>();

/**
 * The `fetch` that the SDKs are given: node:http on connections that stay open, with no web streams in
 * between, since loading and running Node's own `fetch` is much of a step's time. An answer's body can only be
 * iterated. Whatever it cannot do as `fetch` would, it hands on.
 */
export const keepAliveFetch: typeof fetch = async (input, init = {}) => {
  if (typeof input !== 'string' || isFetchCustomized()) return fetch(input, init);
  if (typeof init.body !== 'string' || redirecting.has(input)) return proxiedFetch(input, init);
  const answer = await send(new URL(input), init, Buffer.from(init.body));
  const status = Math.min(answer.statusCode ?? 500, 599);
  if (REDIRECTS.has(status)) {
    answer.destroy();
    redirecting.add(input);
    return proxiedFetch(input, init);
  }
  const response = new Response(null, { status, headers: headersOf(answer) });
  return Object.defineProperty(response, 'body', { value: decodedBody(answer) });
};

/** Mocks, tracing and a program's own proxy all hook into the global `fetch` or its dispatcher, so then it must be used. */
function isFetchCustomized(): boolean {
  if (!/undici|fetchImpl/i.test(Function.prototype.toString.call(fetch))) return true;
  const dispatcher: object | undefined = Reflect.get(globalThis, Symbol.for('undici.globalDispatcher.1'));
  if (!dispatcher) return false;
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
  const signal = init.signal ?? undefined;

  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    let answer: IncomingMessage | undefined;
    const request = proxiedRequest(url, { method: init.method, headers, agent, signal });
    request.on('response', (incoming) => {
      answer = incoming;
      // The reader gets the error from the iterator, even if it comes before the first read.
      incoming.on('error', () => {});
      resolve(incoming);
    });
    const stop = (error: Error): void => void (answer ?? request).destroy(error);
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
