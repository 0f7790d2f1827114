import type {
  HostedModelOptions,
  Model,
  ModelError,
  ModelEvent,
  ModelReply,
  ModelRequest,
} from '@toolspan/provider';
import { anthropic } from '@toolspan/provider-anthropic';
import { openai, openaiChat } from '@toolspan/provider-openai';
import type { CallPart, JsonSchema, Message, ToolDefinition, ToolMessage } from '@toolspan/tools-generics';
import { onTestFinished } from 'vitest';
import {
  startWireServer,
  type WireFormatName,
  type WireServer,
  type WireServerOptions,
} from '../src/index.ts';

export const WIRES: WireFormatName[] = ['responses', 'chat', 'anthropic'];
export const ADAPTERS = { responses: openai, chat: openaiChat, anthropic };

export interface Asked extends ModelReply {
  events: ModelEvent[];
  calls: CallPart[];
  /** The text as it streamed. */
  shown: string;
  warnings: string[];
}

/** A server for one test, and a model that is pointed at it. */
export async function setUp(
  wire: WireFormatName,
  options: HostedModelOptions & { id?: string; server?: WireServerOptions } = {},
) {
  const server: WireServer = await startWireServer(options.server);
  onTestFinished(server.close);
  const model = ADAPTERS[wire](options.id ?? 'model', {
    baseURL: server.baseURL,
    apiKey: 'test-key',
    ...options,
  });
  return { server, model, ask: (request: Partial<ModelRequest> = {}) => ask(model, request) };
}

export async function ask(model: Model, request: Partial<ModelRequest> = {}): Promise<Asked> {
  const events: ModelEvent[] = [];
  for await (const event of model.stream({ messages: [user('Hello')], ...request })) events.push(event);
  const reply = events.at(-1);
  if (reply?.type !== 'finish') throw new Error('The last event was not finish.');
  return {
    ...reply,
    events,
    calls: reply.message.content.filter((part) => part.type === 'call'),
    shown: events.map((event) => (event.type === 'text_delta' ? event.text : '')).join(''),
    warnings: events.flatMap((event) => (event.type === 'warning' ? [event.message] : [])),
  };
}

export function errorOf(asked: Promise<unknown>): Promise<ModelError> {
  return asked.then(
    () => Promise.reject(new Error('The request did not fail.')),
    (error) => error,
  );
}

export const user = (text: string): Message => ({ role: 'user', content: [{ type: 'text', text }] });

export const result = (call: Pick<CallPart, 'id' | 'name'>, text = 'ok'): ToolMessage => ({
  role: 'tool',
  callId: call.id,
  name: call.name,
  content: [{ type: 'text', text }],
});

/** The history after a reply to "Hello", with a result for each call. */
export const after = (reply: Asked, before = [user('Hello')]): Message[] => [
  ...before,
  reply.message,
  ...reply.calls.map((call) => result(call)),
];

export const object = (properties: object = {}, ...required: string[]) => ({
  type: 'object',
  properties,
  required,
});

export const tool = (
  name: string,
  inputSchema: JsonSchema = object({ city: { type: 'string' } }),
): ToolDefinition => ({
  name,
  description: `The tool ${name}.`,
  inputSchema,
});
