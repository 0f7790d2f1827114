import type { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import type { CallEvent } from '@toolspan/tools-generics';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { awkwardSite } from './awkward-over-http.ts';
import { connected, listening, PATIENTLY } from './support.ts';

describe.each(['/mcp', '/sse'])('a server at %s', (path) => {
  it('gets the headers, and can ask and report progress', async () => {
    const site = awkwardSite();
    const keys = new Set<unknown>();
    const { origin } = await listening((request, response) => {
      keys.add(request.headers['x-key']);
      void site.handle(request, response);
    });
    const { call } = await connected({ name: 'remote', url: origin + path, headers: { 'X-Key': 'k' } });
    const onEvent = vi.fn();
    expect((await call('tick', { times: 2, everyMs: 1 }, { onEvent })).output).toBe('done');
    expect(onEvent).toHaveBeenCalledWith(expect.objectContaining({ type: 'call_progress' }));
    expect((await call('interview', {}, { ask: async () => ({ city: 'York' }) })).output).toMatchObject({
      action: 'accept',
    });
    expect([...keys]).toEqual(['k']);
  });

  it('is unavailable when it goes down in a call, and is reached again once it is back', async () => {
    const site = awkwardSite();
    const { origin, server } = await listening(site.handle);
    const { call } = await connected(origin + path);
    const onEvent = ({ type }: CallEvent) => {
      if (type !== 'call_progress') return;
      site.sessions.clear();
      server.closeAllConnections();
    };
    expect((await call('hang', {}, { onEvent })).error?.code).toBe('unavailable');
    expect((await call('search')).output).toBe('awkward');
  });
});

describe('a server on Streamable HTTP', () => {
  it('that has forgotten the session gets one new one, and every call is answered', async () => {
    const site = awkwardSite();
    const { call, source } = await connected(`${(await listening(site.handle)).origin}/mcp`);
    site.sessions.clear();
    const records = await Promise.all([1, 2, 3, 4].map(() => call('search')));
    expect(records.map(({ output }) => output)).toEqual(Array(4).fill('awkward'));
    expect(site.sessions.size).toBe(1);
    await source.close();
    await vi.waitFor(() => expect(site.sessions.size).toBe(0), 10_000);
  });

  it('is listed anew once it answers again', async () => {
    const site = awkwardSite();
    let down = false;
    let listens = false;
    const { origin } = await listening((request, response) => {
      if (down) return void response.writeHead(503).end();
      void site.handle(request, response);
      if (request.method === 'GET')
        void vi
          .waitUntil(() => response.headersSent, PATIENTLY)
          .then(() => {
            listens = true;
          });
    });
    const { call, source } = await connected(`${origin}/mcp`);
    await vi.waitUntil(() => listens, PATIENTLY);
    const listener = vi.fn();
    source.subscribe(listener);
    // Without its event stream, the server's announcement of the new tool is lost.
    for (const session of site.sessions.values())
      (session as StreamableHTTPServerTransport).closeStandaloneSSEStream();
    down = true;
    expect((await call('search')).error?.code).toBe('unavailable');
    await vi.waitFor(() => expect(source.problems).toHaveLength(1), PATIENTLY);
    down = false;
    await call('grow');
    await source.refresh();
    expect(source.problems).toEqual([]);
    expect(listener).toHaveBeenCalled();
  });

  it("is reached through the environment's proxy", async () => {
    const proxy = await listening(awkwardSite().handle);
    for (const name of ['HTTP_PROXY', 'http_proxy']) vi.stubEnv(name, proxy.origin);
    onTestFinished(() => void vi.unstubAllEnvs());
    const { call } = await connected('http://notes.invalid/mcp');
    expect((await call('search')).output).toBe('awkward');
  });

  it('that is down, elsewhere, silent or locked is a problem that says so', async () => {
    const { origin } = await listening(({ url }, response) => {
      if (url === '/forbidden') response.writeHead(403).end('{"error":{"message":"Not from there."}}');
      else if (url !== '/silent') response.writeHead(url === '/locked' ? 401 : 404).end();
    });
    const down = await listening(() => {});
    down.server.close();
    const problemOf = async (url: string, startTimeoutMs?: number) => {
      const entry = { name: 'remote', url, headers: { Authorization: 'Bearer wrong' }, startTimeoutMs };
      return (await connected(entry)).source.problems[0]?.message;
    };
    expect(await problemOf(down.origin)).toMatch(/"remote".*cannot be reached \(ECONNREFUSED\)/);
    expect(await problemOf(`${origin}/elsewhere`)).toContain('HTTP 404. Check the URL');
    expect(await problemOf(`${origin}/silent`, 200)).toContain('did not answer within 0.2 s');
    expect(await problemOf(`${origin}/locked`)).toContain('refused the credentials (HTTP 401)');
    expect(await problemOf(`${origin}/forbidden`)).toContain('HTTP 403: Not from there.');
    expect(await problemOf(origin.replace('http', 'https'))).toContain('does not speak TLS');
  });
});
