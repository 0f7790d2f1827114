import type { Model, ModelReply, ModelRequest } from '@toolspan/provider';
import type { Message } from '@toolspan/tools-generics';
import type { openai } from '../src/index.ts';

export const HELLO: Message = { role: 'user', content: [{ type: 'text', text: 'Hello' }] };
const TOOLS = ['add', 'clock'].map((name) => ({ name, description: '', inputSchema: {} }));

export const sse = (...events: unknown[]): string =>
  events.map((event) => `data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`).join('');

export const refusal = (message: string): Response => Response.json({ error: { message } }, { status: 400 });

/** A model whose requests get these answers, three bytes at a time. The last answer repeats. */
export function answering(adapter: typeof openai, answers: (string | Response)[], id = 'model') {
  const bodies: Record<string, unknown>[] = [];
  const fetch = async (_url: unknown, init?: RequestInit): Promise<Response> => {
    const answer = answers[Math.min(bodies.push(JSON.parse(String(init?.body))), answers.length) - 1];
    if (answer instanceof Response) return answer;
    const bytes = new TextEncoder().encode(answer);
    const start = (controller: ReadableStreamDefaultController): void => {
      for (let at = 0; at < bytes.length; at += 3) controller.enqueue(bytes.subarray(at, at + 3));
      controller.close();
    };
    return new Response(new ReadableStream({ start }));
  };
  const model = adapter(id, { baseURL: 'http://127.0.0.1/v1', apiKey: null, maxRetries: 0, fetch });
  return { bodies, ask: (request: Partial<ModelRequest> = {}) => ask(model, request) };
}

async function ask(model: Model, request: Partial<ModelRequest>): Promise<ModelReply> {
  for await (const event of model.stream({ messages: [HELLO], tools: TOOLS, ...request })) {
    if (event.type === 'finish') return event;
  }
  throw new Error('The stream had no finish.');
}
