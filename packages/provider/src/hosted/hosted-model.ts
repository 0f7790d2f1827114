import type { ToolDefinition } from '@toolspan/tools-generics';
import type { Model, ModelEvent, ModelRequest } from '../model.ts';
import { ModelError } from '../model-error.ts';
import { ReplyDraft } from '../reply/reply-draft.ts';
import { blamedTool, ToolOffers } from '../request/tool-offers.ts';
import { contextWindowOf } from './context-window.ts';
import { checkEndpoint, type Endpoint, quote } from './endpoint.ts';
import { codeOf, describeFailure, toModelError } from './explain-failure.ts';
import { toFailure } from './failure.ts';
import { Concessions, type Feature, STRICT } from './features.ts';
import type { HostedModelOptions } from './options.ts';
import { readAnswer } from './read-answer.ts';
import { retryDelay, sleep } from './retry.ts';
import { transportFor } from './transport.ts';
import type { Send, WireFormat } from './wire-format.ts';

const DEFAULT_MAX_RETRIES = 3;

/** A model behind an HTTP API: what every wire format shares, from the offer of tools to retries and errors. */
export function hostedModel(
  [prefix, name]: [prefix: string, name: string],
  format: WireFormat,
  endpoint: Endpoint,
  options: HostedModelOptions,
): Model {
  const subject = { name, endpoint, pathAdvice: format.pathAdvice };
  const maxRetries = options.maxRetries ?? DEFAULT_MAX_RETRIES;
  const offers = new ToolOffers(format.maxTools);
  const refusedFeatures = new Set<Feature>();
  const warned = new Set<string>();
  let connected: Promise<Send> | undefined;

  async function connect(): Promise<Send> {
    checkEndpoint(endpoint);
    return format.connect(endpoint, await transportFor(options));
  }

  function* warnOnce(messages: readonly string[]): Generator<ModelEvent> {
    for (const message of messages) {
      if (warned.has(message)) continue;
      warned.add(message);
      yield { type: 'warning', message };
    }
  }

  async function* stream(request: ModelRequest): AsyncGenerator<ModelEvent> {
    const { signal, tools = [] } = request;
    connected ??= connect();
    const send = await connected;
    const concessions = new Concessions(refusedFeatures);
    const { uses } = concessions;
    const blamed = new Map<ToolDefinition, string>();

    for (let retries = 0; ; ) {
      const strict = Boolean(options.strict && tools.length) && uses(STRICT);
      const offer = offers.offer(tools, format.target(uses), strict, blamed);
      const { body, read } = format.prepare(request, offer, uses);
      for (const warning of warnOnce(offer.warnings)) yield warning;
      // The SDKs leave their listeners on the signal that they are given, so each attempt has its own.
      const connection = new AbortController();
      const abort = (): void => connection.abort();
      signal?.throwIfAborted();
      signal?.addEventListener('abort', abort);
      let isAccepted = false;
      try {
        const response = await send(body, connection.signal);
        const reply = new ReplyDraft(request, offer, !endpoint.isOfficial);
        for await (const events of readAnswer(response, reply, read, connection)) {
          isAccepted = true;
          for (const event of events) yield event;
        }
        signal?.throwIfAborted();
        offers.leaveOut(blamed);
        for (const event of [...warnOnce(concessions.settle()), ...reply.finish()]) yield event;
        return;
      } catch (error) {
        signal?.throwIfAborted();
        if (ModelError.is(error)) throw error;
        const failure = toFailure(error);
        const code = codeOf(failure);
        if (!isAccepted && (code === 'bad_request' || failure.status === 500) && failure.status !== 200) {
          const tool = blamedTool(failure, offer);
          if (concessions.concede(failure, tool !== undefined)) continue;
          if (tool) {
            blamed.set(tool, `the server refused it (${quote(failure.message, endpoint)})`);
            continue;
          }
        }
        const delayMs = ++retries > maxRetries ? undefined : retryDelay(failure, retries);
        if (delayMs === undefined) throw toModelError(failure, subject);
        const message = describeFailure(failure, subject);
        yield { type: 'retry', attempt: retries, delayMs, message, rateLimited: code === 'rate_limit' };
        await sleep(delayMs, signal);
      } finally {
        signal?.removeEventListener('abort', abort);
      }
    }
  }

  const contextWindow = options.contextWindow ?? contextWindowOf(name);
  return { id: `${prefix}:${name}`, contextWindow, maxTools: format.maxTools, stream };
}
