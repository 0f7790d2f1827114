import { expect, test } from 'vitest';
import { openai } from '../src/index.ts';
import { answering, HELLO, refusal, sse } from './fake-server.ts';

const reasoning = { type: 'reasoning', id: 'rs_1', summary: [], encrypted_content: 'sealed' };
const message = {
  type: 'message',
  id: 'msg_1',
  phase: 'commentary',
  content: [{ type: 'output_text', text: 'Adding.' }],
};
const call = (a: number) => ({
  type: 'function_call',
  call_id: `c${a}`,
  name: 'add',
  arguments: `{"a":${a}}`,
});
const items = [message, call(1), call(2)];
const completed = (output?: object[]) => ({ type: 'response.completed', response: { output } });
const added = (item: object) => ({ type: 'response.output_item.added', item });
const done = (item: object) => ({ type: 'response.output_item.done', item });
const text = { type: 'response.output_text.delta', delta: 'Adding.' };
const streamed = (a: number) => [
  added({ ...call(a), arguments: '' }),
  { type: 'response.function_call_arguments.delta', delta: `{"a":${a}}` },
];

test.each<[string, unknown[]]>([
  ['only the last event', [completed(items)]],
  ['only finished items', [...items.map(done), completed([])]],
  ['only deltas', [text, ...streamed(1), ...streamed(2), completed()]],
  ['only started items', [...items.map(added), completed()]],
  [
    'everything, with no index',
    [text, done(message), ...streamed(1), done(call(1)), ...streamed(2), done(call(2)), completed(items)],
  ],
  ['all items started before any is finished', [...items.map(added), ...items.map(done), completed(items)]],
  ['the last item missing from the stream', [text, done(call(1)), completed(items)]],
])('reads a stream that has %s', async (_, events) => {
  expect((await answering(openai, [sse(...events)]).ask()).message.content).toMatchObject([
    { type: 'text', text: 'Adding.' },
    { id: 'c1', input: { a: 1 } },
    { id: 'c2', input: { a: 2 } },
  ]);
});

test('reasoning and phase go back as they came, and nothing is stored', async () => {
  const { ask, bodies } = answering(openai, [sse(completed([reasoning, message]))]);
  await ask({ messages: [HELLO, (await ask()).message, HELLO] });
  expect(bodies[1]).toMatchObject({ store: false, input: [{}, reasoning, message, {}] });
});

test('reasoning that nothing followed, or that the server cannot read, is left out', async () => {
  const answers = [
    sse(completed([reasoning, message, reasoning])),
    refusal('The encrypted content could not be verified.'),
    sse(completed()),
  ];
  const { ask, bodies } = answering(openai, answers);
  await ask({ messages: [HELLO, (await ask()).message] });
  expect(bodies[1]?.input).toHaveLength(3);
  expect(bodies[2]?.input).toEqual([
    expect.anything(),
    { role: 'assistant', phase: 'commentary', content: 'Adding.' },
  ]);
});

test('an organization that gets no summaries keeps its reasoning effort', async () => {
  const { ask, bodies } = answering(openai, [
    refusal('Your organization must be verified to generate reasoning summaries.'),
    sse(completed()),
  ]);
  await ask({ reasoning: 'high' });
  expect(bodies.map((body) => body.reasoning)).toEqual([
    { effort: 'high', summary: 'auto' },
    { effort: 'high' },
  ]);
});

test('a failed response is an error with its code', async () => {
  const failed = {
    type: 'response.failed',
    response: { error: { code: 'context_length_exceeded', message: 'Too much' } },
  };
  await expect(answering(openai, [sse(failed)]).ask()).rejects.toMatchObject({ code: 'context_overflow' });
});

test('a server with no Responses API is told apart from an unknown model', async () => {
  const { ask } = answering(openai, [new Response('404 page not found', { status: 404 })], 'qwen3');
  await expect(ask()).rejects.toThrow('use openai-chat:qwen3');
});
