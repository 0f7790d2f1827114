import { getEventListeners } from 'node:events';
import { gzipSync } from 'node:zlib';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { ADAPTERS, ask as askModel, errorOf, setUp, tool, user, WIRES } from './wires.ts';

const NOW = { 'retry-after': '0' };

afterEach(() => {
  vi.unstubAllEnvs();
  vi.unstubAllGlobals();
});

describe.each(WIRES)('%s', (wire) => {
  const keyVariable = wire === 'anthropic' ? 'ANTHROPIC_API_KEY' : 'OPENAI_API_KEY';

  test('a 429 is tried again after the wait that it asks for', async () => {
    const { server, ask } = await setUp(wire);
    server.script(
      { status: 429, headers: { 'retry-after': '0.05' } },
      { status: 529, headers: NOW },
      'At last',
    );
    const { events, shown } = await ask();
    expect(events.slice(0, 2)).toMatchObject([
      { type: 'retry', attempt: 1, delayMs: 50, rateLimited: true },
      { type: 'retry', attempt: 2, delayMs: 0, rateLimited: false },
    ]);
    expect(shown).toBe('At last');
  });

  test('retries end, and a very long wait is left to the user', async () => {
    const { server, ask } = await setUp(wire, { maxRetries: 1 });
    server.script(
      { status: 503, headers: NOW },
      { status: 503, headers: NOW },
      { status: 429, headers: { 'retry-after': '3600' } },
    );
    expect(await errorOf(ask())).toMatchObject({ code: 'server' });
    expect(await errorOf(ask())).toMatchObject({
      code: 'rate_limit',
      message: expect.stringContaining('3600 s'),
    });
    expect(server.requests).toHaveLength(3);
  });

  test('a stream that drops halfway is tried again, and only the second reply counts', async () => {
    const { server, ask } = await setUp(wire);
    const calls = [{ name: 'weather', input: { city: 'Llanfairpwllgwyngyll' } }];
    server.script({ calls, delivery: 'drop' }, { calls });
    const reply = await ask({ tools: [tool('weather')] });
    expect(reply.events.filter(({ type }) => type === 'retry')).toHaveLength(1);
    expect(reply.calls).toMatchObject(calls);
  });

  test('an error in the middle of a stream is read like any other', async () => {
    const { server, ask } = await setUp(wire, { maxRetries: 0 });
    server.script({ raw: [{ type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } }] });
    expect(await errorOf(ask())).toMatchObject({
      code: 'server',
      message: expect.stringContaining('Overloaded'),
    });
  });

  test.each([
    ['text_delta', { text: 'A long answer. '.repeat(9), delivery: 'hang' }],
    ['retry', { status: 429, headers: { 'retry-after': '200' } }],
  ] as const)('an abort after %s throws its reason and leaves no listener', async (type, reply) => {
    const { server, model } = await setUp(wire);
    server.script(reply);
    const controller = new AbortController();
    const reason = new Error('Stop');
    const read = async () => {
      for await (const event of model.stream({ messages: [user('Hi')], signal: controller.signal })) {
        if (event.type === type) setTimeout(() => controller.abort(reason));
      }
    };
    await expect(read()).rejects.toBe(reason);
    expect(getEventListeners(controller.signal, 'abort')).toEqual([]);
  });

  test('a wrong key, an unknown model and a refused connection each get two lines that say what to do', async () => {
    const { server, ask } = await setUp(wire, {
      apiKey: 'secret-0123456789',
      server: { apiKey: 'right', models: ['real'] },
    });
    const wrongKey = await errorOf(ask());
    const keyed = ADAPTERS[wire]('unreal', { baseURL: server.baseURL, apiKey: 'right' });
    const unknown = await errorOf(askModel(keyed));
    expect(server.requests).toHaveLength(2);
    await server.close();
    const refused = await errorOf(askModel(keyed));
    expect([wrongKey, unknown, refused].map(({ code, message }) => [code, ...message.split('\n')])).toEqual([
      ['auth', expect.stringContaining('[key]'), expect.stringContaining(keyVariable)],
      ['unknown_model', expect.stringContaining('404'), expect.stringContaining('"unreal"')],
      [
        'connection',
        `Cannot reach ${server.baseURL}: connection refused.`,
        expect.stringContaining('_BASE_URL'),
      ],
    ]);
    expect(wrongKey.stack).not.toContain('0123456789');
  });

  test.each([
    ['context_overflow', 400, '{"error":{"message":"prompt is too long: 210000 tokens > 200000 maximum"}}'],
    [
      'context_overflow',
      400,
      '{"object":"error","message":"This model\'s maximum context length is 4096 tokens."}',
    ],
    ['context_overflow', 400, '{"error":{"message":"the request exceeds the available context size"}}'],
    ['tools_unsupported', 400, '{"error":{"message":"library/gemma3:1b does not support tools"}}'],
    ['tools_unsupported', 500, '{"error":{"code":500,"message":"tools param requires --jinja flag"}}'],
    ...[
      'This model does not do function calling',
      "'tools' parameter is not allowed",
      'Extra inputs are not permitted: tools',
      'Tool calling is disabled on this server',
      'The model has no tool support',
    ].map((message) => ['tools_unsupported', 400, JSON.stringify({ error: { message } })]),
    ...[
      'tools.0.custom.strict: Extra inputs are not permitted',
      "Unknown parameter: 'tools[0].strict'",
      "'tool_choice' is not allowed",
      "Invalid 'tools': array too long",
      "Role 'tool' is not allowed after role 'user'",
      'unexpected role: tool',
    ].map((message) => ['bad_request', 400, JSON.stringify({ error: { message } })]),
    ['unknown_model', 404, '{"error":"model \'qwen\' not found"}'],
    ['auth', 429, '{"error":{"message":"You exceeded your quota","code":"insufficient_quota"}}'],
    ['bad_request', 400, '{"error":{"message":"timeout must be a number"}}'],
    ['bad_request', 404, '{"detail":"Not Found"}'],
    ['bad_request', 200, '<!doctype html><title>Sign in</title>'],
  ])('%s is not tried again: %i %s', async (code, status, raw) => {
    const { server, ask } = await setUp(wire);
    server.script({ status, raw });
    expect(await errorOf(ask())).toMatchObject({ code });
    expect(server.requests).toHaveLength(1);
  });

  test('the key and the address come from the environment, and a null key sends none', async () => {
    const { server } = await setUp(wire);
    server.always('Fine');
    for (const [name, value] of Object.entries(server.env)) vi.stubEnv(name, value);
    await askModel(ADAPTERS[wire]('model', { headers: { 'x-team': 'blue' } }));
    vi.stubEnv(keyVariable.replace('API_KEY', 'CUSTOM_HEADERS'), 'x-api-key: other');
    await askModel(ADAPTERS[wire]('model', { apiKey: null }));
    const [keyed, bare] = server.requests.map(({ headers }) => JSON.stringify(headers));
    expect(keyed).toMatch(/wire-server-key.*blue/);
    expect(bare).not.toMatch(/authorization|x-api-key/);
  });

  test.each([
    [{ baseURL: '', apiKey: null }, `needs a key. Set ${keyVariable}`],
    [{ baseURL: 'localhost:11434' }, 'http://'],
    [{ baseURL: 'http://ann:secret@localhost/v1' }, 'has a user or password'],
    [{ apiKey: 'sk-abc\u200bdef' }, 'Copy it into'],
  ])('settings that cannot work fail before anything is sent: %j', async (options, advice) => {
    vi.stubEnv(keyVariable.replace('API_KEY', 'BASE_URL'), '');
    const fetch = vi.fn();
    const { ask } = await setUp(wire, { ...options, fetch });
    expect((await errorOf(ask())).message).toContain(advice);
    expect(fetch).not.toHaveBeenCalled();
  });

  test('one connection serves step after step', async () => {
    const { server, ask } = await setUp(wire);
    server.always('Fine');
    for (let step = 0; step < 8; step++) await ask();
    expect(server.connections).toBeLessThanOrEqual(2);
  });

  test('a redirect is followed, and a compressed answer is read', async () => {
    const { server, ask } = await setUp(wire);
    const other = await setUp(wire);
    const path = { responses: 'responses', chat: 'chat/completions', anthropic: 'messages' }[wire];
    const error = gzipSync('{"error":"prompt is too long"}');
    server.script({ status: 400, raw: error, headers: { 'content-encoding': 'gzip' } });
    server.always({ status: 307, raw: '', headers: { location: `${other.server.baseURL}/${path}` } });
    other.server.script('Moved');
    expect((await errorOf(ask())).code).toBe('context_overflow');
    expect((await ask()).shown).toBe('Moved');
  });

  test('a replaced global fetch or dispatcher is used, as proxies and mocks expect', async () => {
    const { server, ask } = await setUp(wire);
    server.always('Fine');
    await ask();
    const key = Symbol.for('undici.globalDispatcher.1');
    const agent = Reflect.get(globalThis, key);
    const dispatch = vi.fn(agent.dispatch.bind(agent));
    Reflect.set(globalThis, key, { dispatch });
    await ask().finally(() => Reflect.set(globalThis, key, agent));
    const spy = vi.fn(fetch);
    vi.stubGlobal('fetch', spy);
    await ask();
    expect([dispatch.mock.calls.length, spy.mock.calls.length]).toEqual([1, 1]);
    // Node's own fetch adds this header, so the first request went by the faster way.
    expect(server.requests.map(({ headers }) => 'sec-fetch-mode' in headers)).toEqual([false, true, true]);
  });
});
