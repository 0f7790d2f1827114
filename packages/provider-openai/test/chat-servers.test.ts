import type { Message } from '@toolspan/tools-generics';
import { expect, test } from 'vitest';
import { openaiChat } from '../src/index.ts';
import { answering, HELLO, refusal, sse } from './fake-server.ts';

const delta = (fields: object) => ({ choices: [{ delta: fields }] });
const piece = (entry: object, name?: string, args?: unknown) =>
  delta({ tool_calls: [{ ...entry, function: { name, arguments: args } }] });
const FINE = sse(delta({ content: 'Fine' }), '[DONE]');
const [ONE, TWO] = ['{"a":1}', '{"a":2}'];
const whole = (args: string, id?: string) => ({ id, function: { name: 'add', arguments: args } });

test.each<[string, object[]]>([
  [
    'no index',
    [piece({ id: 'x' }, 'add', '{"a"'), piece({}, undefined, ':1}'), piece({ id: 'y' }, 'add', TWO)],
  ],
  ['no index and no id', [piece({}, 'add', ONE), piece({}, 'add', ''), piece({}, undefined, TWO)]],
  ['both in one chunk', [delta({ tool_calls: [whole(ONE), whole(TWO)] })]],
  ['index 0 for both', [piece({ index: 0, id: 'x' }, 'add', ONE), piece({ index: 0, id: 'y' }, 'add', TWO)]],
  ['one id for both', [piece({ index: 0, id: 'x' }, 'add', ONE), piece({ index: 1, id: 'x' }, 'add', TWO)]],
  [
    'interleaved',
    [piece({ index: 0 }, 'add', '{"a":'), piece({ index: 1 }, 'add', TWO), piece({ index: 0 }, '', '1}')],
  ],
  [
    'the name with every piece',
    [piece({ id: 'x' }, 'add', '{"a":'), piece({ id: 'x' }, 'add', '1}'), piece({ id: 'y' }, 'add', TWO)],
  ],
  [
    'a new id with every piece',
    [
      piece({ index: 0, id: 'x' }, 'add', '{"a":'),
      piece({ index: 0, id: 'z' }, '', '1}'),
      piece({ index: 1 }, 'add', TWO),
    ],
  ],
  [
    'the name in pieces',
    [piece({ index: 0 }, 'a'), piece({ index: 0 }, 'dd', ONE), piece({ index: 1 }, 'add', TWO)],
  ],
  ['arguments as objects', [piece({ index: 0 }, 'add', { a: 1 }), piece({ index: 1 }, 'add', { a: 2 })]],
  [
    'a call sent twice',
    [piece({ id: 'x' }, 'add', ONE), piece({ id: 'y' }, 'add', TWO), piece({ id: 'y' }, 'add', TWO)],
  ],
  [
    'an empty object before the arguments',
    [
      piece({ index: 0, id: 'x' }, 'add', '{}'),
      piece({ index: 0 }, undefined, ONE),
      piece({ index: 1 }, 'add', TWO),
    ],
  ],
  [
    'the message again at the end',
    [
      delta({ tool_calls: [whole(ONE), whole(TWO)] }),
      { choices: [{ message: { tool_calls: [whole(ONE), whole(TWO)] } }] },
    ],
  ],
])('two calls are two calls: %s', async (_, chunks) => {
  const { ask } = answering(openaiChat, [
    sse(...chunks, { choices: [{ delta: {}, finish_reason: 'stop' }] }),
  ]);
  const { message, finishReason } = await ask();
  expect(message.content).toMatchObject([
    { name: 'add', input: { a: 1 } },
    { name: 'add', input: { a: 2 } },
  ]);
  expect(new Set(message.content.map((part) => part.type === 'call' && part.id)).size).toBe(2);
  expect(finishReason).toBe('calls');
});

test.each([
  [
    'CRLF, comments and no space',
    `: busy\r\n\r\ndata:${JSON.stringify(delta({ content: 'Grüße' }))}\r\n\r\ndata:[DONE]`,
  ],
  [
    'an event over two lines',
    'data: {"choices":[{"delta":\ndata: {"content":"Grüße"},"finish_reason":"stop"}]}\n\n',
  ],
  ['JSON lines', `${JSON.stringify(delta({ content: 'Grüße' }))}\n{"choices":[{"finish_reason":"stop"}]}\n`],
  [
    'one document with a BOM',
    `\uFEFF${JSON.stringify({ choices: [{ message: { content: 'Grüße' } }] }, null, 2)}`,
  ],
  [
    'nulls and empty chunks',
    sse(
      { choices: [] },
      delta({ content: null, tool_calls: null }),
      delta({ content: [{ text: 'Grüße' }] }),
      '[DONE]',
    ),
  ],
])('reads an answer with %s', async (_, answer) => {
  expect((await answering(openaiChat, [answer]).ask()).message.content).toEqual([
    { type: 'text', text: 'Grüße' },
  ]);
});

test.each([
  ['ends early', sse(piece({ index: 0 }, 'add', ONE))],
  [
    'loses an event',
    sse(piece({ index: 0 }, 'add', '{"a":1'), '{"choi', piece({ index: 0 }, '', '}'), '[DONE]'),
  ],
])('a stream that %s gives no call', async (_, answer) => {
  await expect(answering(openaiChat, [answer]).ask()).rejects.toMatchObject({ code: 'connection' });
});

const signed = { extra_content: { google: { thought_signature: 'c2ln' } } };
const detail = (fields: object) =>
  delta({ reasoning_details: [{ type: 'reasoning.text', index: 0, ...fields }] });
const longId = `chatcmpl-tool-${'f'.repeat(32)}`;

test.each<[string, object[], object]>([
  [
    'reasoning_content',
    [delta({ reasoning_content: 'Hm' }), delta({ reasoning_content: '.' })],
    { reasoning_content: 'Hm.' },
  ],
  ['reasoning', [delta({ reasoning: 'Hm' })], { reasoning: 'Hm' }],
  [
    'reasoning_details',
    [
      detail({ text: 'H' }),
      detail({ text: 'm' }),
      detail({ signature: 's' }),
      detail({ type: 'reasoning.encrypted', data: 'e' }),
    ],
    {
      reasoning_details: [
        { type: 'reasoning.text', text: 'Hm', signature: 's' },
        { type: 'reasoning.encrypted', data: 'e' },
      ],
    },
  ],
  ['thought_signature', [piece({ index: 0, ...signed }, 'add')], { tool_calls: [signed] }],
  ['a long id', [piece({ index: 0, id: longId }, 'add')], { tool_calls: [{ id: longId }] }],
])('%s goes back as it came', async (_, chunks, expected) => {
  const { ask, bodies } = answering(openaiChat, [sse(...chunks, piece({ index: 0 }, 'add', ONE), '[DONE]')]);
  await ask({ messages: [HELLO, (await ask()).message] });
  expect(bodies[1]?.messages).toMatchObject([{}, expected, { role: 'tool' }]);
});

const history: Message[] = [
  HELLO,
  HELLO,
  { role: 'assistant', content: [{ type: 'call', id: 'toolu_01', name: 'add', input: {} }] },
];

test.each([
  ['Unrecognized request argument supplied: stream_options', /^(?!.*stream_options)/],
  ["Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.", /"max_completion_tokens":99/],
  ['"model" does not support thinking', /^(?!.*reasoning_effort)/],
  ['Function tools with reasoning_effort are not supported for this model', /^(?!.*reasoning_effort)/],
  ['Conversation roles must alternate user/assistant/user/assistant/...', /Hello\\n\\nHello/],
  [
    'Tool call id was toolu_01 but must be a-z, A-Z, 0-9, with a length of 9.',
    /"tool_call_id":"[a-z0-9]{9}"/,
  ],
  [
    'Missing `reasoning_content` field in the assistant message at message index 2.',
    /"reasoning_content":""/,
  ],
  ['Function call is missing a thought_signature in functionCall parts.', /skip_thought_signature_validator/],
])('a server that says "%s" gets what it wants from then on', async (message, wanted) => {
  const { ask, bodies } = answering(openaiChat, [refusal(message), FINE]);
  for (let step = 0; step < 2; step++)
    await ask({ messages: history, reasoning: 'low', maxOutputTokens: 99 });
  expect(bodies.map((body) => wanted.test(JSON.stringify(body)))).toEqual([false, true, true]);
});

test.each([
  ['openai/gpt-4o-mini', 128_000],
  ['gpt-6.1-sol', 272_000],
  ['claude-haiku-4-5-20251001', 200_000],
  ['claude-3-5-sonnet', 200_000],
  ['anthropic/claude-sonnet-4.6', 1_000_000],
  ['claude-opus-5', 1_000_000],
  ['gemini-flash-latest', 1_000_000],
  ['qwen3:4b', undefined],
])('the context window of %s is %s, unless another is given', (id, tokens) => {
  const models = [openaiChat(id), openaiChat(id, { contextWindow: 9000 })];
  expect(models.map((model) => model.contextWindow)).toEqual([tokens, 9000]);
});
