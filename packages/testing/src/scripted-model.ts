import type { FinishReason, Model, ModelEvent, ModelRequest, Usage } from '@toolspan/provider';
import type { AssistantMessage, CallPart, Json } from '@toolspan/tools-generics';

export interface ScriptedCall extends Pick<CallPart, 'name' | 'unreadable'> {
  input?: Json;
  id?: string;
}

/** One reply: its text alone, its parts, or the error that the request fails with. */
export type ScriptedReply =
  | string
  | Error
  | {
      text?: string;
      reasoning?: string;
      calls?: ScriptedCall[];
      finishReason?: FinishReason;
      usage?: Partial<Usage>;
    };

/** Makes the reply to a request. `index` counts the requests from 0. */
export type Responder = (request: ModelRequest, index: number) => ScriptedReply | Promise<ScriptedReply>;

export interface ScriptedModel extends Model {
  /** Every request so far, as it was when it came. */
  readonly requests: ModelRequest[];
}

/** A model for tests. It gives the listed replies in turn, or asks one function for each. */
export function scriptedModel(
  script: readonly (ScriptedReply | Responder)[] | Responder,
  traits: Partial<Pick<Model, 'id' | 'contextWindow' | 'maxTools'>> = {},
): ScriptedModel {
  const requests: ModelRequest[] = [];

  async function* stream(request: ModelRequest): AsyncGenerator<ModelEvent> {
    request.signal?.throwIfAborted();
    const index = requests.push({ ...request, messages: [...request.messages] }) - 1;
    const next = typeof script === 'function' ? script : script[index];
    if (next === undefined) throw new Error(`The script has no reply for request ${index + 1}.`);
    const reply = typeof next === 'function' ? await next(request, index) : next;
    request.signal?.throwIfAborted();
    if (reply instanceof Error) throw reply;

    const {
      text,
      reasoning,
      calls = [],
      finishReason,
      usage,
    } = typeof reply === 'string' ? { text: reply } : reply;
    if (reasoning) yield { type: 'reasoning_delta', text: reasoning };
    for (const word of text?.match(/\s*\S+|\s+/g) ?? []) yield { type: 'text_delta', text: word };
    const content: AssistantMessage['content'] = [
      ...(reasoning ? [{ type: 'reasoning', text: reasoning } as const] : []),
      ...(text ? [{ type: 'text', text } as const] : []),
      ...calls.map(
        (call, place): CallPart => ({ type: 'call', id: `call_${index}_${place}`, input: {}, ...call }),
      ),
    ];
    yield {
      type: 'finish',
      message: { role: 'assistant', content },
      finishReason: finishReason ?? (calls.length ? 'calls' : 'stop'),
      usage: { inputTokens: 0, outputTokens: 0, cachedInputTokens: 0, ...usage },
    };
  }

  return { id: 'scripted', ...traits, requests, stream };
}
