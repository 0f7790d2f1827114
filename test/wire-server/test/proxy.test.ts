import { once } from 'node:events';
import { createServer, request as forward } from 'node:http';
import type { AddressInfo } from 'node:net';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { errorOf, setUp, WIRES } from './wires.ts';

afterEach(() => void vi.unstubAllEnvs());

/** A proxy that takes every plain request to one loopback server, and refuses every tunnel. */
async function startProxy(to: string): Promise<unknown[]> {
  const seen: unknown[] = [];
  const proxy = createServer((request, response) => {
    seen.push(request.url);
    const { method, headers, url = '' } = request;
    const onward = forward(new URL(new URL(url).pathname, to), { method, headers });
    request
      .pipe(onward)
      .on('response', (answer) => answer.pipe(response.writeHead(answer.statusCode ?? 502)));
  });
  proxy.on('connect', (_, socket) => socket.end('HTTP/1.1 403 Forbidden\r\n\r\n'));
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => proxy.close().closeAllConnections());
  const address = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  vi.stubEnv('http_proxy', address).stubEnv('https_proxy', address).stubEnv('no_proxy', 'other.test');
  return seen;
}

describe.each(WIRES)('%s', (wire) => {
  test("a request goes through the environment's proxy, unless it is to this machine", async () => {
    const near = await setUp(wire);
    const far = await setUp(wire, { baseURL: 'http://model.test/v1' });
    const seen = await startProxy(far.server.baseURL);
    near.server.script('Near');
    far.server.script('Far');
    expect([(await near.ask()).shown, (await far.ask()).shown]).toEqual(['Near', 'Far']);
    expect(seen).toEqual([expect.stringContaining('http://model.test/v1/')]);
  });

  test('a certificate that a proxy made gets advice on how to trust it', async () => {
    const cause = Object.assign(new Error('self-signed certificate'), { code: 'SELF_SIGNED_CERT_IN_CHAIN' });
    const fetch = () => Promise.reject(new TypeError('fetch failed', { cause }));
    const { ask } = await setUp(wire, { fetch, maxRetries: 0 });
    expect((await errorOf(ask())).message).toContain('set NODE_EXTRA_CA_CERTS');
  });

  test("a proxy's refusal is not taken for a wrong key", async () => {
    const { server, ask } = await setUp(wire, { baseURL: 'https://model.test/v1', maxRetries: 0 });
    await startProxy(server.baseURL);
    expect(await errorOf(ask())).toMatchObject({
      code: 'connection',
      message: expect.stringMatching(/the proxy .* refused model.test:443 \(HTTP 403\).\nCheck HTTPS_PROXY/),
    });
  });
});
