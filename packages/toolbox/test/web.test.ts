import dns from 'node:dns';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { project, user } from './project.ts';

beforeEach(() => {
  for (const name of ['http_proxy', 'https_proxy', 'no_proxy'])
    vi.stubEnv(name, '').stubEnv(name.toUpperCase(), '');
  return () => void vi.unstubAllEnvs().restoreAllMocks();
});

async function serve(listener: RequestListener) {
  const seen: string[] = [];
  const server = createServer((request, response) => {
    seen.push(`${request.method} ${request.url}`);
    listener(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address() as AddressInfo;
  return { url: `http://127.0.0.1:${port}`, port, seen };
}

const answering = (body: string | Buffer, headers = {}, status = 200) =>
  serve((_, response) => response.writeHead(status, headers).end(body));

describe('web_request', () => {
  const fetched = async (body: string | Buffer, headers: object) => {
    const { url } = await answering(body, headers);
    return (await project().output('web_request', { url: `${url}/docs/` })).replaceAll(url, 'SITE');
  };

  test('turns a page into Markdown', async () => {
    const page = `<!doctype html><html><head><title>Tea</title><style>p {}</style><script>track()</script></head>
      <body><nav><a href="/">Home</a></nav><h1>Brew &amp; pour</h1>
      <p>Call <a href="api">brew_tea</a>.</p><pre><code class="language-py">if hot:\n    pour()</code></pre>
      <table><tr><th></th><th>Heat</th></tr><tr><td>Green</td><td>80</td></tr></table></body></html>`;
    expect((await fetched(page, { 'content-type': 'text/html' })).split('\n\n')).toEqual([
      'Title: Tea',
      '# Brew & pour',
      'Call [brew_tea](SITE/docs/api).',
      '```py\nif hot:\n    pour()\n```',
      '|  | Heat |\n| --- | --- |\n| Green | 80 |',
    ]);
  });

  test('reads charsets, compression and pages nested absurdly deep', async () => {
    const html = { 'content-type': 'text/html' };
    expect(await fetched(Buffer.from('<meta charset="koi8-r">\xde\xc1\xca', 'latin1'), html)).toBe('чай');
    expect(await fetched(gzipSync('{"a":1}'), { 'content-encoding': 'gzip' })).toBe('{"a":1}');
    expect(await fetched(`${'<div>'.repeat(100_000)}deep`, html)).toBe('deep');
  });

  test('bounds a body that never ends, and one that unpacks to a huge size', async () => {
    const endless = await serve((_, response) => {
      const more = () => response.write('x'.repeat(65_536), (error) => error || more());
      more();
    });
    const packed = await answering(gzipSync(Buffer.alloc(50_000_000, 'x')), { 'content-encoding': 'gzip' });
    for (const { url } of [endless, packed]) {
      expect((await project().output('web_request', { url })).slice(2 * 1024 * 1024)).toMatch(/^\n\[Cut off/);
    }
  });

  test('sends data with its type, and drops it on a 303', async () => {
    const { url } = await serve(async (request, response) => {
      if (request.url !== '/') response.writeHead(Number(request.url?.slice(1)), { location: '/' });
      response.end(`${request.method} ${request.headers['content-type']} ${await text(request)}`);
    });
    const send = (path: string, input: object) =>
      project().output('web_request', { url: url + path, ...input });
    expect(await send('/', { data: { a: 1 } })).toBe('POST application/json {"a":1}');
    expect(await send('/307', { method: 'put', data: 'a=1' })).toBe(
      'PUT application/x-www-form-urlencoded a=1',
    );
    expect(await send('/303', { data: 'a=1' })).toBe('GET undefined ');
  });

  test('HEAD gives the headers', async () => {
    const { url } = await answering('', { 'content-encoding': 'gzip' });
    expect(await project().output('web_request', { url, method: 'HEAD' })).toMatch(
      /^status 200\ncontent-encoding: gzip/,
    );
  });

  test('explains what went wrong', async () => {
    const failure = async (server: Promise<{ url: string }>) =>
      project().failure('web_request', { url: (await server).url });
    expect(await failure(answering('No such tea', {}, 404))).toContain('404 Not Found.\nNo such tea');
    expect(await failure(answering('', { location: '/' }, 302))).toContain('more than 10 times');
    expect(await failure(answering('', { location: 'file:///a' }, 302))).toContain(
      'not an http or https URL',
    );
    const switching = answering('', { connection: 'upgrade', upgrade: 'tea' }, 101);
    expect(await failure(switching)).toContain('without an answer');
    expect(await failure(answering(Buffer.alloc(9)))).toContain('web_download_file');
    expect(await project().failure('web_request', { url: 'file:///a' })).toContain(
      'not an http or https URL',
    );
  });
});

describe('consent', () => {
  test('a public host asks once, unless a rule allows it', async () => {
    const { judge } = project();
    const input = { url: 'https://docs.test@Tea.test/a' };
    expect((await judge('web_request', input)).review).toMatchObject({
      ask: 'by_default',
      onceFor: 'host tea.test',
    });
    expect((await judge('web_request', input, { allow: ['web_*(tea.test)'] })).allowed).toBe(true);
    expect((await judge('web_request', input, { allow: ['web_*(docs.test*)'] })).allowed).toBe(false);
  });

  test('a loopback address asks even under an allow rule, and only once', async () => {
    const { url, port, seen } = await answering('hello');
    const { call, output } = project();
    for (const spelled of [url, `localhost:${port}`, `http://0x7f.1:${port}`]) {
      expect((await call('web_request', { url: spelled }, user([], { allow: ['*'] }))).error?.code).toBe(
        'denied',
      );
    }
    expect(seen).toEqual([]);
    const { asked, approve } = user(['once']);
    expect(await output('web_request', { url }, { approve })).toBe('hello');
    expect(await output('web_request', { url: `${url}/more` }, { approve })).toBe('hello');
    expect(asked).toHaveLength(1);
  });

  test('a redirect to another private address asks before it is followed', async () => {
    const inner = await answering('inner');
    const { url } = await answering('', { location: inner.url }, 302);
    const { call, output } = project();
    expect((await call('web_request', { url }, user(['once', 'no'], { allow: ['*'] }))).error?.code).toBe(
      'denied',
    );
    expect(inner.seen).toEqual([]);
    const { asked, approve } = user(['once', 'once']);
    expect(await output('web_request', { url }, { approve })).toBe('inner');
    expect(asked).toHaveLength(2);
  });

  test('a name that resolves to a private address asks, and the checked address is the one used', async () => {
    const { port, seen } = await serve((request, response) => response.end(request.headers.host));
    const lookup = vi
      .spyOn(dns.promises, 'lookup')
      .mockResolvedValue([{ address: '127.0.0.1', family: 4 }] as never);
    const secondLookup = vi.spyOn(dns, 'lookup').mockImplementation(() => expect.unreachable());
    const { failure, output } = project();
    const input = { url: `http://wiki.test:${port}` };
    expect(await failure('web_request', input, user([], { allow: ['*'] }))).toContain('declined');
    expect(seen).toEqual([]);
    const { asked, approve } = user(['once'], { allow: ['*'] });
    expect(await output('web_request', input, { approve })).toBe(`wiki.test:${port}`);
    expect(asked[0]?.reason).toContain('resolves to 127.0.0.1');
    expect([lookup.mock.calls.length, secondLookup.mock.calls.length]).toEqual([2, 0]);
  });

  test('a yes to a host is no yes to writing a file, and a download asks one question', async () => {
    const { url } = await answering('data');
    const { output } = project();
    const { asked, approve } = user(['once', 'once']);
    await output('web_request', { url }, { approve });
    await output('web_download_file', { url, filename: 'a' }, { approve });
    expect(asked.map(({ subjects }) => subjects)).toEqual([['127.0.0.1'], ['127.0.0.1', 'a']]);
  });
});

describe('behind a proxy', () => {
  /** The proxy answers plain requests itself, and hangs up on a tunnel. */
  async function proxied(address: string | undefined) {
    const proxy = await answering('from the proxy');
    vi.stubEnv('HTTP_PROXY', proxy.url).stubEnv('HTTPS_PROXY', proxy.url);
    const lookup = vi.spyOn(dns.promises, 'lookup');
    if (address) lookup.mockResolvedValue([{ address, family: 4 }] as never);
    else lookup.mockRejectedValue(new Error('not found'));
    return proxy;
  }

  test.each([
    ['http://tea.test', '11.0.0.1', 'the proxy decides'],
    ['https://tea.test', undefined, 'the proxy decides'],
    ['https://tea.test', '10.0.0.1', 'resolves to 10.0.0.1'],
  ])('%s, at %s, asks even under an allow rule', async (url, address, reason) => {
    const { seen } = await proxied(address);
    const { asked, approve } = user(['no'], { allow: ['*'] });
    expect((await project().call('web_request', { url }, { approve })).error?.code).toBe('denied');
    expect([asked[0]?.reason, seen]).toEqual([expect.stringContaining(reason), []]);
  });

  test('a name that only the proxy knows is reached after a yes', async () => {
    const { seen } = await proxied(undefined);
    expect(await project().output('web_request', { url: 'http://tea.test/a' })).toBe('from the proxy');
    expect(seen).toEqual(['GET http://tea.test/a']);
  });

  test('a public https host needs only its rule, and a failure names the proxy', async () => {
    const { port } = await proxied('11.0.0.1');
    const input = { url: 'https://tea.test' };
    expect(await project().failure('web_request', input, user([], { allow: ['*'] }))).toContain(
      `the proxy 127.0.0.1:${port}`,
    );
  });
});

describe('web_download_file', () => {
  test('saves the bytes as they are', async () => {
    const data = gzipSync('archive');
    const { url } = await answering(data, { 'content-encoding': 'gzip' });
    const { output, bytes } = project();
    await output('web_download_file', { url, filename: 'new/a.gz' });
    expect(bytes('new/a.gz')).toEqual(data);
  });

  test('a download that fails, breaks off or is too large leaves the old file', async () => {
    const { failure, text, cwd } = project({ a: 'old' });
    const broken = await serve((_, response) => response.write('half', () => response.destroy()));
    const download = ({ url }: { url: string }) => failure('web_download_file', { url, filename: 'a' });
    expect(await download(broken)).toContain('broke off');
    expect(await download(await answering('', {}, 500))).toContain('500');
    expect(await download(await answering('', { 'content-length': 2 ** 31 }))).toContain('larger than');
    expect([text('a'), readdirSync(cwd)]).toEqual(['old', ['a']]);
  });
});

describe('web_search', () => {
  test('asks the SearXNG server that the user set', async () => {
    const results = [{ title: 'Tea', url: 'https://tea.test', content: 'A drink' }];
    const { url, seen } = await answering(JSON.stringify({ results }));
    const { output } = project({}, { env: { SEARXNG_URL: `${url}/searx/` } });
    expect(await output('web_search', { query: 'a&b' }, user([], { allow: ['web_search'] }))).toBe(
      'Tea\nhttps://tea.test\nA drink',
    );
    expect(seen).toEqual(['GET /searx/search?q=a%26b&format=json']);
  });

  test('names the setting to fix', async () => {
    const search = (env: Record<string, string>) =>
      project({}, { env }).failure('web_search', { query: 'tea' });
    expect(await search({})).toContain('set SEARXNG_URL');
    expect(await search({ SEARXNG_URL: (await answering('', {}, 403)).url })).toContain('search.formats');
  });
});
