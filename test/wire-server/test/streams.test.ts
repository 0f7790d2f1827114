import type { CallPart, Message } from '@toolspan/tools-generics';
import { describe, expect, test } from 'vitest';
import { ADAPTERS, after, ask as askModel, object, result, setUp, tool, user, WIRES } from './wires.ts';

const tools = [tool('weather'), tool('clock')];
const PIXEL = 'iVBORw0KGgo=';
const call = (id: string): CallPart => ({ type: 'call', id, name: 'weather', input: {} });

describe.each(WIRES)('%s', (wire) => {
  test('text streams in pieces, and the reply has the whole of it and its usage', async () => {
    const { server, ask } = await setUp(wire);
    server.script({ text: 'Grüße aus 東京 🌧️!', usage: { input: 100, output: 7, cached: 60 } });
    const reply = await ask({ system: 'Be brief.' });
    expect(reply.events.filter(({ type }) => type === 'text_delta').length).toBeGreaterThan(1);
    expect(reply).toMatchObject({
      shown: 'Grüße aus 東京 🌧️!',
      message: { content: [{ type: 'text', text: 'Grüße aus 東京 🌧️!' }] },
      finishReason: 'stop',
      usage: { inputTokens: 100, outputTokens: 7, cachedInputTokens: 60 },
    });
    expect(server.requests[0]).toMatchObject({
      system: 'Be brief.',
      messages: [{ role: 'user', text: 'Hello' }],
    });
  });

  test.each([undefined, 'json'] as const)(
    'parallel calls and reasoning go round (delivery: %s)',
    async (delivery) => {
      const { server, ask } = await setUp(wire);
      const calls = [
        { name: 'weather', input: { city: 'Leeds' } },
        { name: 'clock', input: {} },
      ];
      server.script({ reasoning: 'Two things to find.', text: 'Looking.', calls, delivery }, 'Done');
      const reply = await ask({ tools, reasoning: 'high' });
      expect(reply.finishReason).toBe('calls');
      expect(reply.message.content).toMatchObject([
        { type: 'reasoning', text: 'Two things to find.' },
        { text: 'Looking.' },
        ...calls,
      ]);
      const streamed = reply.events.map((event) =>
        event.type === 'call_delta' && event.name === 'weather' ? event.text : '',
      );
      expect(streamed.join('')).toBe('{"city":"Leeds"}');

      // Through JSON, as a conversation that is resumed.
      await ask({ tools, reasoning: 'high', messages: JSON.parse(JSON.stringify(after(reply))) });
      expect(server.requests).toHaveLength(2);
      expect(server.requests[1]).toMatchObject({ messages: [{}, { calls }, {}, {}], results: ['ok', 'ok'] });
      expect(JSON.stringify(server.requests[1]?.body)).toContain('Two things to find.');
    },
  );

  test('each request starts as the one before it did, so that prompt caches hit', async () => {
    const { server, ask } = await setUp(wire);
    server.always({ reasoning: 'Hm.', calls: [{ name: 'clock' }] });
    let messages = [user('Hello')];
    for (let step = 0; step < 4; step++)
      messages = after(await ask({ system: 'Hi', tools, messages }), messages);
    const sent = server.requests.map(({ body }) =>
      JSON.stringify(body, (key, value) => (key === 'cache_control' ? undefined : value)).slice(0, -2),
    );
    expect(sent).toHaveLength(4);
    for (let step = 1; step < 4; step++) expect(sent[step]?.startsWith(sent[step - 1] ?? '')).toBe(true);
    expect(sent[3]?.split('Hm.')).toHaveLength(4);
  });

  test('a call that was cut off, or is not JSON, is marked, and the next request is valid', async () => {
    const { server, ask } = await setUp(wire);
    server.script(
      { calls: [{ name: 'clock' }, { name: 'weather', arguments: '{"city": "Le' }], finish: 'length' },
      { calls: [{ name: 'weather', arguments: '' }], finish: 'length' },
      { calls: [{ name: 'weather', arguments: '{city: Leeds}' }] },
    );
    const first = await ask({ tools });
    expect(first.finishReason).toBe('length');
    expect(first.calls.map((each) => [each.input, each.unreadable])).toEqual([
      [{}, undefined],
      [{}, 'cut_off'],
    ]);
    expect((await ask({ tools, messages: after(first) })).calls).toMatchObject([{ unreadable: 'cut_off' }]);
    expect((await ask({ tools })).calls).toMatchObject([{ input: {}, unreadable: 'malformed' }]);
  });

  test('a call with no id gets one, which its result matches', async () => {
    const { server, ask } = await setUp(wire);
    server.script(
      {
        calls: [
          { name: 'clock', id: '' },
          { name: 'weather', id: '' },
        ],
      },
      'Done',
    );
    const reply = await ask({ tools });
    await ask({ tools, messages: after(reply) });
    expect(server.requests[1]?.messages.slice(2).map(({ callId }) => callId)).toEqual(
      reply.calls.map(({ id }) => id),
    );
    expect(reply.calls).toHaveLength(2);
  });

  test('a call written in the text is a call, and is never shown as text', async () => {
    const { server, ask } = await setUp(wire);
    const written = '<tool_call>{"name": "weather", "arguments": {"city": "York"}}</tool_call>';
    server.script(
      `<think>Maybe ${written}</think>\nI will look. ${written}`,
      `\`\`\`\n${written}\n\`\`\``,
      written,
    );
    expect(await ask({ tools })).toMatchObject({
      shown: 'I will look. ',
      calls: [{ name: 'weather', input: { city: 'York' } }],
      finishReason: 'calls',
    });
    expect(await ask({ tools })).toMatchObject({ shown: expect.stringContaining(written), calls: [] });
    expect(await ask()).toMatchObject({ shown: written, calls: [] });
  });

  test('a refusal is a finish reason', async () => {
    const { server, ask } = await setUp(wire);
    server.script({ finish: 'refusal' });
    expect((await ask()).finishReason).toBe('refusal');
  });

  test('an image in a result goes as an image, and one that no model takes as a note', async () => {
    const { server, ask } = await setUp(wire);
    server.always('Seen');
    const image = (mimeType: string) => [{ type: 'image', data: PIXEL, mimeType }] as const;
    const messages: Message[] = [
      user('Look'),
      { role: 'assistant', content: [call('a'), call('b')] },
      { ...result(call('a')), content: image('image/png') },
      { ...result(call('b')), content: image('image/svg+xml') },
    ];
    await ask({ tools, messages });
    expect(server.requests[0]?.messages.flatMap(({ images }) => images)).toEqual([PIXEL]);
    expect(server.requests[0]?.results.join()).not.toContain(PIXEL);
    expect(server.requests[0]?.results[1]).toContain('image/svg+xml');

    server.script({ status: 400, message: 'This model does not support image input' });
    expect((await ask({ tools, messages })).warnings).toEqual([expect.stringContaining('image')]);
    expect(server.requests[2]?.messages.flatMap(({ images }) => images)).toEqual([]);
  });

  test.each(WIRES)('a history that %s wrote stays valid, with tools or without', async (writer) => {
    const { server, model } = await setUp(writer);
    const id = `functions.weather:0|${'x'.repeat(writer === 'chat' ? 5 : 70)}`;
    server.script({ reasoning: 'Private.', text: 'Well.', calls: [{ name: 'weather', id }] }, 'One', 'Two');
    const messages = [...after(await askModel(model, { tools })), user('And?'), user('Go on')];
    const reader = ADAPTERS[wire]('other', { baseURL: server.baseURL, apiKey: null });
    await askModel(reader, { tools, messages });
    await askModel(reader, { messages });
    expect(server.requests.map(({ refused }) => refused)).toEqual([undefined, undefined, undefined]);
    expect(server.requests[1]?.results).toEqual(['ok']);
    if (writer !== wire) expect(JSON.stringify(server.requests[1]?.body)).not.toContain('Private.');
  });

  test('a history with holes, repeats and empty parts is made valid', async () => {
    const { server, ask } = await setUp(wire);
    server.script('Fine');
    const messages: Message[] = [
      { role: 'assistant', content: [{ type: 'text', text: '' }, call('a'), call('b')] },
      user(''),
      result(call('b'), ''),
      { role: 'assistant', content: [] },
      result(call('gone'), 'orphan'),
      { role: 'assistant', content: [{ ...call('b'), input: 'text' }] },
      result(call('b'), `cut ${'🌧'.slice(0, 1)}`),
    ];
    await ask({ tools, messages });
    expect(server.requests).toHaveLength(1);
    expect(server.requests[0]?.results).toEqual([
      expect.stringContaining('cancelled'),
      '(empty)',
      'cut \uFFFD',
    ]);
    expect(JSON.stringify(server.requests[0]?.body)).toContain('orphan');
  });

  test('the schema of a reply is sent, and left out when the server refuses it', async () => {
    const { server, ask } = await setUp(wire);
    const outputSchema = object({ verdict: { type: 'string' }, why: { type: 'string' } }, 'verdict');
    server.script('{}', { status: 400, message: 'This response_format type is unavailable now' }, '{}', '{}');
    for (let step = 0; step < 3; step++) await ask({ outputSchema });
    expect(server.requests.map(({ body }) => JSON.stringify(body).includes('verdict'))).toEqual([
      true,
      true,
      false,
      false,
    ]);
  });
});
