import {
  BasicTracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
} from '@opentelemetry/sdk-trace-base';
import { ModelError } from '@toolspan/provider';
import { scriptedModel } from '@toolspan/testing';
import { textOf, wrapMCPTool } from '@toolspan/tools-generics';
import { expect, it } from 'vitest';
import { createAgent } from '../index.ts';
import { createTracing } from './index.ts';

function traced(script, tools = [], options = {}) {
  const exporter = new InMemorySpanExporter();
  const tracerProvider = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] });
  const model = scriptedModel(script, { id: 'openai-chat:gpt-x' });
  const agent = createAgent(createTracing({ tracerProvider, ...options }).agent({ model, tools }));
  const spans = () => exporter.getFinishedSpans();
  const childrenOf = (id?) =>
    spans()
      .filter((span) => span.parentSpanContext?.spanId === id)
      .map((span) => {
        const children = childrenOf(span.spanContext().spanId);
        return `${span.name.split(' ')[0]}${children.length ? `(${children.join(' ')})` : ''}`;
      });
  return { agent, spans, tree: () => childrenOf() };
}

const stock = wrapMCPTool({ name: 'stock', handler: ({ sku }) => `private count of ${sku}` });
const callStock = { calls: [{ name: 'stock', input: { sku: 'private-sku' } }], usage: { inputTokens: 7 } };

it('makes a span of each run, request and call, by the conventions and without content', async () => {
  const { agent, spans, tree } = traced(
    [callStock, { calls: [{ name: 'nope' }] }, 'private answer'],
    [stock],
  );
  await agent.run('private prompt');
  expect(tree()).toEqual(['invoke_agent(chat execute_tool chat execute_tool chat)']);
  expect(spans()[0]).toMatchObject({
    name: 'chat gpt-x',
    attributes: {
      'gen_ai.operation.name': 'chat',
      'gen_ai.provider.name': 'openai',
      'gen_ai.usage.input_tokens': 7,
      'gen_ai.response.finish_reasons': ['tool_call'],
    },
  });
  expect(spans()[3]).toMatchObject({ attributes: { 'error.type': 'unknown_tool' }, status: { code: 2 } });
  expect(JSON.stringify(spans().map(({ attributes, status }) => [attributes, status]))).not.toMatch(
    /private|no tool/,
  );
});

it('adds content when asked to', async () => {
  const { agent, spans } = traced([callStock, 'Four.'], [stock], { content: true });
  await agent.run('How many?');
  const [first, call, last] = spans().map((span) => span.attributes);
  expect(JSON.parse(first['gen_ai.input.messages'])).toEqual([
    { role: 'user', parts: [{ type: 'text', content: 'How many?' }] },
  ]);
  expect(call['gen_ai.tool.call.arguments']).toBe('{"sku":"private-sku"}');
  expect(JSON.parse(last['gen_ai.output.messages'])).toMatchObject([
    { finish_reason: 'stop', parts: [{ content: 'Four.' }] },
  ]);
});

it('keeps runs apart that nest and go side by side', async () => {
  const ask = wrapMCPTool({
    name: 'ask',
    handler: (_, { agent }) => Promise.all([agent.run('inner'), agent.duplicate().run('inner')]),
  });
  const reply = ({ messages }) =>
    textOf(messages.at(-1)) === 'outer' ? { calls: [{ name: 'ask' }] } : 'done';
  const { agent, tree } = traced(reply, [ask]);
  await Promise.all([agent.run('outer'), agent.run('outer')]);
  await agent.run('last');
  const outer = 'invoke_agent(chat execute_tool(invoke_agent(chat) invoke_agent(chat)) chat)';
  expect(tree()).toEqual([outer, outer, 'invoke_agent(chat)']);
});

it("lets a traced tool edit its run's system prompt and history", async () => {
  const edit = wrapMCPTool({
    name: 'edit',
    handler(_, { agent }) {
      agent.system = 'Be brief.';
      agent.flushHistory();
    },
  });
  const { agent } = traced([{ calls: [{ name: 'edit' }] }, ({ system }) => system], [edit]);
  expect((await agent.run('first')).text).toBe('Be brief.');
  expect(agent.history.map((message) => textOf(message))).not.toContain('first');
});

it('marks a failed request and its run', async () => {
  const { agent, spans } = traced([new ModelError('auth', 'Bad key.')]);
  for await (const _ of agent.stream('Hello'));
  expect(spans().map((span) => span.attributes['error.type'])).toEqual(['auth', 'auth']);
});
