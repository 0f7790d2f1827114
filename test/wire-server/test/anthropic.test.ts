import { expect, test } from 'vitest';
import { after, setUp, tool, user } from './wires.ts';

const tools = [tool('clock')];
const step = { reasoning: '', calls: [{ name: 'clock' }] };
const thinkingIn = (body: unknown) => JSON.stringify(body).split('"signature"').length - 1;

test('thinking with no text but a signature goes back as it came', async () => {
  const { server, ask } = await setUp('anthropic');
  server.always(step);
  await ask({ tools, messages: after(await ask({ tools })) });
  expect(server.requests).toHaveLength(2);
  expect(server.requests[1]?.body.messages[1].content[0]).toEqual({
    type: 'thinking',
    thinking: '',
    signature: expect.any(String),
  });
});

test('redacted thinking goes back as it came', async () => {
  const { server, ask } = await setUp('anthropic');
  const content = [
    { type: 'redacted_thinking', data: 'sealed' },
    { type: 'text', text: 'Hi' },
  ];
  server.always({ raw: JSON.stringify({ content }) });
  await ask({ messages: [...after(await ask()), user('And?')] });
  expect(server.requests[1]?.body.messages[1].content).toEqual(content);
});

test.each([
  ['tools', { tools: [...tools, tool('other')] }, 'Hello'],
  ['system prompt', { system: 'New' }, 'Hello'],
  ['history', {}, 'Edited'],
])(
  'earlier thinking is dropped once the %s changed, and later thinking is kept',
  async (_, change, first) => {
    const { server, ask } = await setUp('anthropic');
    server.always(step);
    const messages = after(await ask({ tools }), [user(first)]);
    await ask({ tools, ...change, messages: after(await ask({ tools, ...change, messages }), messages) });
    expect(server.requests.map(({ body }) => thinkingIn(body))).toEqual([0, 0, 1]);
  },
);

test('thinking that the server refuses all the same is dropped', async () => {
  const { server, ask } = await setUp('anthropic');
  server.script(
    step,
    { status: 400, message: 'messages.1.content.0: Invalid `signature` in `thinking` block' },
    'Fine',
  );
  await ask({ tools, reasoning: 'low', messages: after(await ask({ tools })) });
  expect(server.requests.map(({ body }) => thinkingIn(body))).toEqual([0, 1, 0]);
  expect(server.requests[2]?.body.thinking).toBeDefined();
});

test('the four cache markers stand on the tools, the system prompt and the last two user messages', async () => {
  const { server, ask } = await setUp('anthropic');
  server.always({ calls: [{ name: 'clock' }, { name: 'clock' }] });
  let messages = [user('Hello')];
  for (let count = 0; count < 3; count++)
    messages = after(await ask({ system: 'Hi', tools, messages }), messages);
  const { body } = server.requests[2] ?? {};
  const lists = [
    body.tools,
    body.system,
    ...body.messages.map(({ content }: { content: unknown }) => content),
  ];
  expect(lists.map((blocks) => 'cache_control' in blocks.at(-1))).toEqual([
    true,
    true,
    false,
    false,
    true,
    false,
    true,
  ]);
});

test('a paused reply can be sent back to go on', async () => {
  const { server, ask } = await setUp('anthropic');
  server.script({ text: 'So far ', finish: 'pause' }, 'so good');
  const paused = await ask();
  expect(paused.finishReason).toBe('pause');
  expect((await ask({ messages: after(paused) })).shown).toBe('so good');
});

test.each([
  [
    'claude-opus-5',
    undefined,
    { max_tokens: 32_000, thinking: { type: 'adaptive' }, output_config: { effort: 'high' } },
  ],
  ['claude-sonnet-4-6', undefined, { thinking: { type: 'adaptive' } }],
  ['claude-haiku-4-5-20251001', undefined, { thinking: { type: 'enabled', budget_tokens: 24_000 } }],
  [
    'claude-sonnet-4-20250514',
    4000,
    { max_tokens: 4000, thinking: { type: 'enabled', budget_tokens: 3000 } },
  ],
])('%s is asked to think in the way that it takes', async (id, maxOutputTokens, expected) => {
  const { server, ask } = await setUp('anthropic', { id });
  server.script('Fine');
  await ask({ reasoning: 'high', maxOutputTokens });
  expect(server.requests[0]?.body).toMatchObject(expected);
});

test('a server with a lower limit and no adaptive thinking gets what it takes', async () => {
  const { server, ask } = await setUp('anthropic');
  const refusals = [
    'max_tokens: 8192 > 4096, which is the maximum',
    'adaptive thinking is not supported on this model',
  ];
  server.script(...refusals.map((message) => ({ status: 400, message })), 'Fine');
  await ask({ reasoning: 'low' });
  expect(server.requests[2]?.body).toMatchObject({ max_tokens: 4096, thinking: { type: 'enabled' } });
});
