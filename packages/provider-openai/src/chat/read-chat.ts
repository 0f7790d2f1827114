import type { FinishReason } from '@toolspan/provider';
import {
  asRecord,
  asRecords,
  asText,
  Failure,
  type PartDraft,
  type ReplyDraft,
} from '@toolspan/provider/internal/hosted';
import type { Json } from '@toolspan/tools-generics';
import { CallAssembler } from './call-assembler.ts';
import { CHAT } from './write-messages.ts';

type Fields = Record<string, unknown>;

const FINISH_REASONS = new Map<unknown, FinishReason>([
  ['length', 'length'],
  ['max_tokens', 'length'],
  ['model_length', 'length'],
  ['content_filter', 'refusal'],
]);
/** About the memory that even an empty block of reasoning takes. */
const DETAIL_OVERHEAD = 64;
const FAILURES = new Set<unknown>(['error', 'insufficient_system_resource', 'network_error']);

/** Reads the chunks of a Chat Completions stream, or a whole completion. */
export function readChat(reply: ReplyDraft): (chunk: Fields) => void {
  const calls = new CallAssembler(reply);
  const sentBack: { field?: string; reasoning_details?: Fields[]; extra_content?: unknown } = {};
  let text: PartDraft | undefined;
  let reasoning: PartDraft | undefined;
  let isRefusal = false;

  function addText(piece: unknown): void {
    if (!piece) return;
    text ??= reply.start('text');
    reply.append(text, piece);
  }

  function addReasoning(piece: unknown): void {
    reasoning ??= reply.start('reasoning');
    reasoning.native ??= { format: CHAT, data: sentBack as Json };
    reply.append(reasoning, piece);
  }

  function readDelta(delta: Fields): void {
    const field = delta.reasoning
      ? delta.reasoning_content
        ? 'reasoning_content'
        : 'reasoning'
      : 'reasoning_content';
    if (typeof delta[field] === 'string') {
      if (delta[field] || !sentBack.field) sentBack.field = field;
      addReasoning(delta[field]);
    }
    for (const detail of asRecords(delta.reasoning_details)) {
      sentBack.reasoning_details ??= [];
      reply.grow(addDetail(sentBack.reasoning_details, detail));
      addReasoning(sentBack.field ? '' : (detail.text ?? detail.summary));
    }
    if (delta.extra_content) {
      sentBack.extra_content = delta.extra_content;
      addReasoning('');
    }
    if (!Array.isArray(delta.content)) addText(delta.content);
    for (const part of asRecords(delta.content)) {
      if (part.type === 'thinking')
        addReasoning(
          asRecords(part.thinking)
            .map((inner) => asText(inner.text))
            .join(''),
        );
      else addText(part.text);
    }
    if (delta.refusal) isRefusal = true;
    addText(delta.refusal);
    calls.read(
      delta.function_call ? [{ index: 0, function: delta.function_call }] : asRecords(delta.tool_calls),
    );
  }

  return (chunk) => {
    const [choice] = asRecords(chunk.choices);
    const usage = chunk.usage ?? choice?.usage ?? asRecord(chunk.x_groq).usage;
    if (usage) countTokens(asRecord(usage), reply);
    if (!choice) return;
    const isWhole = !choice.delta && choice.message !== undefined;
    // Some servers end a stream with the whole message once more.
    if (!isWhole || !(text || calls.hasAny)) readDelta(asRecord(choice.delta ?? choice.message));
    if (FAILURES.has(choice.finish_reason)) {
      throw new Failure(
        asText(asRecord(choice.error).message) || 'the model failed in the middle of its reply',
        502,
      );
    }
    if (choice.finish_reason || isWhole) {
      reply.finishReason =
        FINISH_REASONS.get(choice.finish_reason) ?? (isRefusal ? 'refusal' : (reply.finishReason ?? 'stop'));
    }
  };
}

/** OpenRouter streams each block of reasoning in pieces, and wants it back whole. Gives the size that was added. */
function addDetail(details: Fields[], detail: Fields): number {
  const last = details.at(-1);
  const key = detail.type === 'reasoning.summary' ? 'summary' : 'text';
  const isText = detail.type === 'reasoning.text' || detail.type === 'reasoning.summary';
  if (!last || !isText || last.type !== detail.type || last.index !== detail.index || last.signature) {
    details.push({ ...detail });
    return JSON.stringify(detail).length + DETAIL_OVERHEAD;
  }
  const whole = asText(last[key]) + asText(detail[key]);
  Object.assign(last, Object.fromEntries(Object.entries(detail).filter(([, value]) => value)), {
    [key]: whole,
  });
  return asText(detail[key]).length;
}

function countTokens(usage: Fields, reply: ReplyDraft): void {
  reply.count({
    inputTokens: usage.prompt_tokens,
    outputTokens: usage.completion_tokens,
    cachedInputTokens: asRecord(usage.prompt_tokens_details).cached_tokens ?? usage.prompt_cache_hit_tokens,
  });
}
