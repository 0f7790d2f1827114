// Node reads the proxy variables only from 22.21 on, and only behind a flag. https-proxy-agent hands on a
// proxy's refusal as if the site had sent it, so a blocked host would read as a wrong key or a missing model.
import type { ClientRequest, OutgoingHttpHeaders } from 'node:http';
import type { Agent, RequestOptions } from 'node:https';
import type { Duplex } from 'node:stream';
import { bareHost, ProxyError, portOf, proxyFor } from './proxy-for.ts';

const TUNNEL_TIMEOUT_MS = 20_000;
const IDLE_TIMEOUT_MS = 30_000;

type Options = Omit<RequestOptions, 'headers'> & { headers?: OutgoingHttpHeaders };

/** An agent is not given a request's `signal`, so it travels under another name. */
type TunnelOptions = RequestOptions & { tunnel: { to: URL; signal: AbortSignal | undefined } };

const tunnelAgents = new Map<string, Agent>();

/**
 * `request` of node:http or node:https, by way of the environment's proxy if it names one. The proxy then
 * resolves the name, so `lookup` and `agent` are not used. Throws or emits a `ProxyError` if it is at fault.
 */
export function proxiedRequest(url: URL, options: Options): ClientRequest {
  const proxy = proxyFor(url);
  if (!proxy) return start(url, options);
  const { lookup: _, agent: __, ...rest } = options;
  if (url.protocol === 'https:') {
    const tunnelled: TunnelOptions = {
      ...rest,
      agent: tunnelAgent(proxy),
      tunnel: { to: url, signal: options.signal },
    };
    return start(url, tunnelled);
  }
  const headers = { ...basicAuth('authorization', url), ...options.headers, host: url.host };
  return askProxy(proxy, { ...rest, path: url.origin + url.pathname + url.search, headers });
}

function start(url: URL, { signal, ...options }: RequestOptions): ClientRequest {
  // An `import` of node:http would also load undici, which costs more than many requests.
  const http =
    url.protocol === 'https:'
      ? process.getBuiltinModule('node:https')
      : process.getBuiltinModule('node:http');
  const request = http.request(url, options);
  if (!signal) return request;
  // Node's own `signal` raises an uncaught error on a kept connection whose answer has come but is not read yet.
  let current: { destroy(reason: Error): void } = request;
  const abort = (): void => current.destroy(signal.reason);
  if (signal.aborted) abort();
  signal.addEventListener('abort', abort);
  request.on('response', (answer) => {
    current = answer;
  });
  return request.on('close', () => signal.removeEventListener('abort', abort));
}

function askProxy(proxy: URL, options: Options): ClientRequest {
  const host = bareHost(proxy.hostname);
  const request = start(new URL(proxy.origin), {
    ...options,
    headers: { ...options.headers, ...basicAuth('proxy-authorization', proxy) },
    // Or the proxy's certificate would be checked against the `Host` header.
    servername: process.getBuiltinModule('node:net').isIP(host) ? '' : host,
  });
  return request.on('error', (error: NodeJS.ErrnoException) => {
    if (error instanceof ProxyError || request.reusedSocket || options.signal?.aborted) return;
    const reason = error.code ?? error.message;
    Object.assign(error, { code: 'ERR_PROXY', message: `the proxy ${proxy.host} failed (${reason})` });
  });
}

function basicAuth(header: string, { username, password }: URL): OutgoingHttpHeaders {
  if (!username && !password) return {};
  // Unlike decodeURIComponent, this takes a password with a bare "%" in it.
  const login = process.getBuiltinModule('node:querystring').unescape(`${username}:${password}`);
  return { [header]: `Basic ${Buffer.from(login).toString('base64')}` };
}

/** Keeps tunnels open between requests. */
function tunnelAgent(proxy: URL): Agent {
  const known = tunnelAgents.get(proxy.href);
  if (known) return known;
  const { Agent } = process.getBuiltinModule('node:https');
  const agent = new Agent({ keepAlive: true, timeout: IDLE_TIMEOUT_MS });
  const startTls = agent.createConnection.bind(agent);
  agent.createConnection = (options: TunnelOptions, done: (error: Error | null, socket?: Duplex) => void) => {
    openTunnel(proxy, options.tunnel)
      .then((socket) => startTls({ ...options, socket } as RequestOptions) ?? undefined)
      .then((secured) => done(null, secured), done);
    return undefined;
  };
  tunnelAgents.set(proxy.href, agent);
  return agent;
}

function openTunnel(proxy: URL, { to, signal }: TunnelOptions['tunnel']): Promise<Duplex> {
  const path = `${to.hostname}:${portOf(to)}`;
  return new Promise((resolve, reject) => {
    const headers = { host: path, connection: 'keep-alive' };
    const request = askProxy(proxy, { method: 'CONNECT', path, headers, agent: false, signal });
    const giveUp = (): void =>
      void request.destroy(new ProxyError(`the proxy ${proxy.host} does not answer`));
    const timer = setTimeout(giveUp, TUNNEL_TIMEOUT_MS);
    request.on('close', () => clearTimeout(timer)).on('error', reject);
    request.on('connect', ({ statusCode = 0 }, socket) => {
      if (statusCode >= 200 && statusCode < 300) return resolve(socket);
      socket.destroy();
      const answer = statusCode === 407 ? 'wants a valid user and password' : `refused ${path}`;
      reject(new ProxyError(`the proxy ${proxy.host} ${answer} (HTTP ${statusCode})`));
    });
    request.end();
  });
}
