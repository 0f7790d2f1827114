import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import {
  Client as Client2,
  StreamableHTTPClientTransport as Http2,
  InMemoryTransport,
} from '@modelcontextprotocol/client';
import { Client as Client1 } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport as Http1 } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { McpServer as McpServer1 } from '@modelcontextprotocol/sdk/server/mcp.js';
import * as types1 from '@modelcontextprotocol/sdk/types.js';
import { McpServer as McpServer2 } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { wrapMCPTool } from '@toolspan/tools-generics';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import {
  attachRegistry,
  type ServedPrompt,
  type ServeHttpOptions,
  serveHttp,
  serveStdio,
} from '../src/server.ts';
import { IMAGE, servedTools } from './fixtures/served-tools.js';
import { connected, fixture, installed, PATIENTLY } from './support.ts';

type Elicit = (params: { message: string }) => object;
type Route = 'stdio' | 'http' | 'a 1.x McpServer' | 'a 2.x McpServer';

const INFO = { name: 'host', version: '1' };

/** Serves the sample registry by the given route, to a host on the given SDK. The 2.x host asks for 2026-07-28. */
async function hosted(sdk: '1.x' | '2.x', route: Route, options: ServeHttpOptions = {}, elicit?: Elicit) {
  const { registry, trace } = servedTools();
  const changes: string[] = [];
  const capabilities = elicit ? { elicitation: {} } : {};
  const follow = (list: string) => ({
    autoRefresh: false,
    debounceMs: 0,
    onChanged: () => changes.push(list),
  });
  const listChanged = { tools: follow('tools'), prompts: follow('prompts') };
  const client =
    sdk === '1.x'
      ? new Client1(INFO, { capabilities, listChanged })
      : new Client2(INFO, { capabilities, listChanged, versionNegotiation: { mode: 'auto' } });
  if (elicit)
    client.setRequestHandler(
      sdk === '1.x' ? types1.ElicitRequestSchema : 'elicitation/create',
      ({ params }) => elicit(params),
    );

  if (route === 'http') {
    const serving = await serveHttp(registry, options);
    onTestFinished(() => serving.close());
    await client.connect(new (sdk === '1.x' ? Http1 : Http2)(new URL(serving.url)));
  } else if (route === 'stdio') {
    const [input, output] = [new PassThrough(), new PassThrough()];
    const serving = serveStdio(registry, { ...options, input, output });
    onTestFinished(() => serving.close());
    await client.connect(new StdioServerTransport(output, input));
  } else {
    const server = new (route === 'a 1.x McpServer' ? McpServer1 : McpServer2)(INFO);
    attachRegistry(server, registry, options);
    const [near, far] = InMemoryTransport.createLinkedPair();
    await server.connect(far);
    await client.connect(near);
  }
  onTestFinished(() => client.close());
  const call = (name: string, args: object = {}, extra: object = {}) =>
    client.callTool({ name, arguments: args }, ...(sdk === '1.x' ? [undefined, extra] : [extra]));
  return { client, call, registry, trace, changes };
}

const says = (part: string) => [expect.objectContaining({ text: expect.stringContaining(part) })];

describe.each([
  ['1.x', 'stdio'],
  ['1.x', 'http'],
  ['2.x', 'stdio'],
  ['2.x', 'http'],
  ['1.x', 'a 1.x McpServer'],
  ['1.x', 'a 2.x McpServer'],
] as const)('a %s host over %s', (sdk, route) => {
  it('takes every shape of schema and output', async () => {
    const { client, call } = await hosted(sdk, route);
    if (sdk === '2.x') expect(client.getNegotiatedProtocolVersion()).toBe('2026-07-28');
    const { tools } = await client.listTools();
    expect(tools[0]).toMatchObject({
      name: 'add',
      title: 'Add',
      description: 'Adds two numbers',
      annotations: { readOnlyHint: true },
      outputSchema: { type: 'object', properties: { result: { type: 'number' } } },
    });
    expect(await call('add', { a: '1', b: 2 })).toMatchObject({
      content: says('3'),
      structuredContent: { result: 3 },
    });
    expect(await call('add', { a: 1 })).toMatchObject({ isError: true, content: says('invalid_input') });
    expect((await call('shout', { input: 'hi' })).content).toEqual(says('HI'));
    expect((await call('either', { id: 1 })).structuredContent).toEqual({ id: 1 });
    expect((await call('tree')).structuredContent).toEqual({ result: [[], [[]]] });
    expect((await call('pair')).structuredContent).toEqual({ result: ['2020-01-01T00:00:00', 'x'] });
    expect(await call('liar')).toMatchObject({
      isError: true,
      content: [...says('does not match'), ...says('no id')],
    });
    expect(await call('chart')).toMatchObject({ content: [IMAGE], structuredContent: { points: 3 } });
    await expect(call('ad')).rejects.toThrow('Did you mean add?');
  });

  it('sees progress, and cancels', async () => {
    const { call, trace } = await hosted(sdk, route);
    const updates: { progress: number; message?: string }[] = [];
    await call('steps', {}, { onprogress: (update) => updates.push(update) });
    expect(updates.map(({ message }) => message)).toEqual(['first', 'second']);
    expect(updates[1]?.progress).toBeGreaterThan(updates[0]?.progress ?? 1);

    const stop = new AbortController();
    await expect(call('hang', {}, { signal: stop.signal, onprogress: () => stop.abort() })).rejects.toThrow();
    await vi.waitFor(() => expect(trace).toEqual(['cancelled']), PATIENTLY);
  });

  it('is asked by an ask rule and by a tool, which runs once', async () => {
    const elicit = ({ message }: { message: string }) =>
      message.includes('13') ? { action: 'decline' } : { action: 'accept', content: { answer: message } };
    const { call, trace } = await hosted(
      sdk,
      route,
      { rules: { ask: ['add', 'interview'], deny: ['write'] } },
      elicit,
    );
    expect((await call('add', { a: 1, b: 2 })).content).toEqual(says('3'));
    expect((await call('add', { a: 13, b: 2 })).content).toEqual(says('declined'));
    expect((await call('interview')).content).toEqual(says('Name?,City?'));
    expect(await call('write')).toMatchObject({ isError: true, content: says('denied') });
    expect(trace).toEqual(['interview']);
  });

  it('that cannot ask is denied by an ask rule, and allowed the rest', async () => {
    const { call } = await hosted(sdk, route, { rules: { ask: ['add'] } });
    expect(await call('add', { a: 1, b: 2 })).toMatchObject({ isError: true, content: says('cannot ask') });
    expect((await call('risky')).content).toEqual(says('done'));
  });

  it('gets prompts, and hears of changes that only a refresh finds', async () => {
    const prompts: ServedPrompt[] = [];
    const { client, registry, changes } = await hosted(sdk, route, { prompts: () => prompts });
    const saved = [wrapMCPTool({ name: 'saved', handler: () => 1 })];
    const source = {
      label: 'disk',
      tools: [] as typeof saved,
      refresh: () => void Object.assign(source, { tools: saved }),
    };
    registry.addSource(source);
    prompts.push({
      name: 'review',
      description: 'Review',
      arguments: [{ name: 'file', required: true }],
      get: ({ file }) => `Review ${file}`,
    });
    await vi.waitFor(() => expect(changes.toSorted()).toEqual(['prompts', 'tools']), PATIENTLY);
    expect((await client.listTools()).tools.at(-1)?.name).toBe('saved');
    expect((await client.listPrompts()).prompts).toMatchObject([{ name: 'review' }]);
    expect((await client.getPrompt({ name: 'review', arguments: { file: 'a' } })).messages).toMatchObject([
      { content: { text: 'Review a' } },
    ]);
    await expect(client.getPrompt({ name: 'review' })).rejects.toThrow('needs the argument "file"');
  });
});

describe('a served registry', () => {
  it('runs a tool that changes things alone and in order', async () => {
    const { call, trace } = await hosted('1.x', 'stdio');
    await Promise.all(['read', 'write', 'read'].map((name) => call(name)));
    expect(trace).toEqual(['read', 'write', 'read'].flatMap((name) => [`${name} starts`, `${name} ends`]));
  });

  it('answers a malformed line with an error', async () => {
    const [input, output] = [new PassThrough(), new PassThrough()];
    const { closed } = serveStdio(servedTools().registry, { input, output });
    input.end('hello\n{"jsonrpc":"2.0","id":7,"method":5}\n');
    await closed;
    const lines = String(output.read()).trimEnd().split('\n');
    expect(lines.map((line) => JSON.parse(line))).toMatchObject([
      { error: { code: -32700 } },
      { id: 7, error: { code: -32600 } },
    ]);
  });

  it('holds up no call while another waits for its user', async () => {
    let read: Promise<unknown> | undefined;
    const host = await hosted('1.x', 'stdio', { rules: { ask: ['write'] } }, async () => {
      read = host.call('read');
      await read;
      return { action: 'accept', content: {} };
    });
    await host.call('write');
    expect(host.trace).toEqual(['read starts', 'read ends', 'write starts', 'write ends']);
  });

  it('passes on the tools of another server, with their content', async () => {
    const { client, call, registry } = await hosted('1.x', 'http');
    registry.addSource((await connected(`"${process.execPath}" "${installed('server-everything')}"`)).source);
    await client.listTools();
    expect((await call('get-tiny-image')).content.map(({ type }) => type)).toEqual(['text', 'image', 'text']);
    expect((await call('get-resource-links', { count: 1 })).content.at(-1)?.type).toBe('resource_link');
    expect((await call('get-structured-content', { location: 'Chicago' })).structuredContent).toHaveProperty(
      'humidity',
    );
  });

  it.each([McpServer1, McpServer2])("leaves a server's own tools their names (%#)", async (McpServer) => {
    const server = new McpServer(INFO);
    attachRegistry(server, servedTools().registry);
    server.registerTool('risky', {}, () => ({ content: [{ type: 'text', text: 'mine' }] }));
    const { call } = await connected(server);
    expect([(await call('risky')).output, (await call('code__risky')).output]).toEqual(['mine', 'done']);
  });
});

describe('a process that serves on stdio', () => {
  it('writes nothing but protocol to stdout, and answers what came before its input ended', async () => {
    const server = spawn(process.execPath, [fixture('noisy-server.js')]);
    const messages = [
      {
        id: 1,
        method: 'initialize',
        params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: INFO },
      },
      { method: 'notifications/initialized' },
      { id: 2, method: 'tools/call', params: { name: 'print' } },
      { id: 3, method: 'tools/call', params: { name: 'big', arguments: { bytes: 2e6 } } },
    ];
    server.stdin.end(messages.map((message) => JSON.stringify({ jsonrpc: '2.0', ...message })).join('\n'));
    const [stdout, stderr] = await Promise.all([text(server.stdout), text(server.stderr)]);
    expect(
      stdout
        .trimEnd()
        .split('\n')
        .map((line) => JSON.parse(line)),
    ).toMatchObject([{ id: 1 }, { id: 2, result: { content: says('printed') } }, { id: 3 }]);
    expect(stderr).toMatch(/at import\nby console\nby stream/);
  });

  it("keeps its input from a tool's child process, and lets go of it when killed", async () => {
    // Through a shell, since Node would close its end of the pipe as soon as its own child had gone.
    const script = 'exec 3<&0; "$0" "$1" <&3 3<&- & echo $! >&2; exec <&- 3<&-; sleep 100';
    const host = spawn('/bin/sh', ['-c', script, process.execPath, fixture('noisy-server.js')], {
      detached: true,
    });
    onTestFinished(() => void process.kill(-(host.pid as number), 'SIGKILL'));
    const [printed] = await once(host.stderr, 'data');
    let answers = '';
    host.stdout.on('data', (chunk) => (answers += chunk));
    const send = (message: object) => host.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
    send({
      id: 1,
      method: 'initialize',
      params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: INFO },
    });
    send({ id: 2, method: 'tools/call', params: { name: 'read_stdin' } });
    await vi.waitFor(() => expect(answers).toContain('read []'), PATIENTLY);

    const released = once(host.stdin, 'error');
    process.kill(Number.parseInt(String(printed), 10), 'SIGKILL');
    const poke = setInterval(() => send({ id: 3, method: 'ping' }), 50);
    await released.finally(() => clearInterval(poke));
  });

  it('outlives a result or a request that is too large', async () => {
    const client = new Client1(INFO);
    await client.connect(
      new StdioClientTransport({
        command: process.execPath,
        args: [fixture('noisy-server.js')],
        stderr: 'ignore',
      }),
    );
    onTestFinished(() => client.close());
    const shout = (input: string) => client.callTool({ name: 'shout', arguments: { input } });
    expect(await client.callTool({ name: 'big', arguments: { bytes: 20e6 } })).toMatchObject({
      isError: true,
      content: says('Ask for less'),
    });
    expect(await shout('x'.repeat(17e6))).toMatchObject({ isError: true, content: says('invalid_input') });
    await expect(shout('x'.repeat(40e6))).rejects.toThrow('larger than the limit');
    expect((await shout('alive')).content).toEqual(says('ALIVE'));
  });
});

describe('the HTTP endpoint', () => {
  const PING = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ping' });

  async function endpoint(options: ServeHttpOptions = {}) {
    const serving = await serveHttp(servedTools().registry, options);
    onTestFinished(() => serving.close());
    async function post(given: Record<string, string>, body = PING) {
      const headers = {
        'content-type': 'application/json',
        accept: 'application/json, text/event-stream',
        ...given,
      };
      const [response] = await once(request(serving.url, { method: 'POST', headers }).end(body), 'response');
      await text(response);
      return response;
    }
    return {
      url: serving.url,
      post,
      status: async (...args: Parameters<typeof post>) => (await post(...args)).statusCode,
    };
  }

  it('listens on loopback, and checks Host and Origin', async () => {
    const { url, status } = await endpoint({ allowedHosts: ['proxy.test'] });
    expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/mcp$/);
    const passing = [
      {},
      { host: 'localhost:1' },
      { host: 'proxy.test' },
      { origin: 'http://localhost:6274' },
    ];
    const refused = [
      { host: 'other.test' },
      { host: '127.0.0.1.other.test' },
      { origin: 'https://other.test' },
      { origin: 'null' },
    ];
    expect(await Promise.all(passing.map((headers) => status(headers)))).toEqual([200, 200, 200, 200]);
    expect(await Promise.all(refused.map((headers) => status(headers)))).toEqual([403, 403, 403, 403]);
  });

  it('needs a token on any other address, and checks it', async () => {
    await expect(serveHttp(servedTools().registry, { host: '0.0.0.0' })).rejects.toThrow(
      'needs a bearer token',
    );
    const { status } = await endpoint({ token: 'right' });
    const tries = [{}, { authorization: 'Bearer wrong' }, { authorization: 'Bearer right' }];
    expect(await Promise.all(tries.map((headers) => status(headers)))).toEqual([401, 401, 200]);
  });

  it('refuses a body that is not JSON or is too large', async () => {
    const { status } = await endpoint({ limits: { maxInputBytes: 1000 } });
    expect([await status({}, '{'), await status({}, ' '.repeat(100_000)), await status({})]).toEqual([
      400, 413, 200,
    ]);
  });

  it('forgets the oldest of many abandoned sessions', async () => {
    const { post, status } = await endpoint();
    const params = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: INFO };
    const initialize = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params });
    const ids: string[] = [];
    while (ids.length < 260) ids.push((await post({}, initialize)).headers['mcp-session-id']);
    expect(await status({ 'mcp-session-id': ids[0] ?? '' })).toBe(404);
    expect(await status({ 'mcp-session-id': ids[259] ?? '' })).toBe(200);
  });
});
