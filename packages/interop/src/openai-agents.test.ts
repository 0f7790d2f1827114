import {
  Agent,
  OpenAIProvider,
  RunContext,
  Runner,
  setTraceProcessors,
  setTracingDisabled,
  tool,
  webSearchTool,
} from '@openai/agents';
import { callTool, createApprover, ToolRegistry, wrapMCPTool } from '@toolspan/tools-generics';
import { startWireServer } from 'toolspan-wire-server';
import { expect, it, onTestFinished } from 'vitest';
import { z } from 'zod';
import { fromOpenAiAgents, toOpenAiAgents } from './openai-agents.ts';

// The SDK would send its traces to OpenAI.
setTracingDisabled(true);
setTraceProcessors([]);

it("gives an Agent a registry's tools, whose calls go through the pipeline", async () => {
  const server = await startWireServer();
  onTestFinished(() => server.close());
  const inputSchema = z.object({ n: z.number(), note: z.string().optional() });
  const registry = new ToolRegistry([
    wrapMCPTool({ name: 'to-double', inputSchema, handler: ({ n }) => ({ n: n * 2 }) }),
    wrapMCPTool({ name: 'to_double', handler: () => 'the other' }),
    wrapMCPTool({ name: 'shot', handler: () => [{ type: 'image', data: 'AAAA', mimeType: 'image/png' }] }),
  ]);
  const tools = toOpenAiAgents(registry, { approve: createApprover({ deny: ['to_double'] }) });
  const calls = [
    ['to_double_2', { n: '4' }],
    ['to_double_2', {}],
    ['to_double', {}],
    ['shot', {}],
  ];
  server.script({ calls: calls.map(([name, input]) => ({ name, input })) }, 'Done.');

  const modelProvider = new OpenAIProvider({ baseURL: server.baseURL, apiKey: 'test' });
  const runner = new Runner({ modelProvider, tracingDisabled: true });
  const result = await runner.run(new Agent({ name: 'test', model: 'test', tools }), 'Go.', { stream: true });
  await result.completed;
  expect(result.finalOutput).toBe('Done.');
  expect(server.requests[1].results.slice(0, 3)).toEqual([
    '{"n":8}',
    expect.stringContaining('invalid_input'),
    expect.stringContaining('denied'),
  ]);
  expect(server.requests[1].body.input.at(-1).output).toMatchObject([{ type: 'input_image' }]);
});

it('tells the model when its arguments are not JSON', async () => {
  const [ping] = toOpenAiAgents([wrapMCPTool({ name: 'ping', handler: () => 'pong' })]);
  expect(await ping.invoke(new RunContext(), '{"a":')).toContain('not valid JSON');
});

it("takes the SDK's tools in, with their context, approvals and guardrails", async () => {
  const parameters = z.object({ n: z.number(), note: z.string().nullable() });
  const make = (name, more = {}) =>
    tool({ name, description: name, parameters, execute: ({ n }, { context }) => n * context.rate, ...more });
  const refuse = {
    name: 'refuse',
    run: async () => ({ behavior: { type: 'rejectContent', message: 'Not that.' } }),
  };
  const source = await fromOpenAiAgents(
    [
      make('price', { needsApproval: async (_, { n }) => n > 100 }),
      make('broken', { execute: () => Promise.reject(new Error('no')) }),
      make('before', { inputGuardrails: [refuse] }),
      make('after', { outputGuardrails: [refuse] }),
      make('shot', { execute: () => ({ type: 'image', image: 'data:image/png;base64,AAAA' }) }),
      make('off', { isEnabled: false }),
      make('slow', { timeoutMs: 1, execute: () => new Promise(() => {}) }),
      webSearchTool(),
    ],
    { context: { rate: 3 } },
  );
  const call = async (name, n = 1) => {
    const { output, error } = await callTool(
      { name, input: { n, note: null } },
      { registry: new ToolRegistry([source]) },
    );
    return error?.code ?? output;
  };
  expect([await call('price', '2'), await call('price', 'x'), await call('price', 200)]).toEqual([
    6,
    'invalid_input',
    'denied',
  ]);
  expect(await Promise.all(['broken', 'before', 'after', 'off', 'slow'].map((name) => call(name)))).toEqual([
    'tool_error',
    'denied',
    'denied',
    'unknown_tool',
    'timeout',
  ]);
  expect(await call('shot')).toEqual({ type: 'image', data: 'AAAA', mimeType: 'image/png' });
  expect(source.problems).toMatchObject([{ message: expect.stringContaining('web_search is left out') }]);
});
