import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Model, ModelEvent, ModelRequest } from '@toolspan/provider';
import type { Message } from '@toolspan/tools-generics';
import { onTestFinished } from 'vitest';

const SIZE = 288;
export const END = '<|im_end|>';
const CONTROL_TOKENS = ['<|im_start|>', END];
const MARKERS = ['<tool_call>', '</tool_call>', '<tool_response>', '</tool_response>', '<think>', '</think>'];

export interface Toy {
  /** For a token, the ones that the model likes next, best first. A new word becomes one token. */
  next?: Record<string, string[]>;
  /** Sets its taste among all other tokens. */
  seed?: number;
  template?: string;
  type?: 'F32' | 'F16' | 'BF16';
  config?: Record<string, unknown>;
}

/**
 * The files of a real Llama model that llama.cpp runs, whose next token depends only on its last: each token
 * has an axis of its own, its one layer adds nothing, and its output matrix is a table of likings.
 */
export function toyFiles({
  next = {},
  seed = 1,
  template,
  type = 'BF16',
  config,
}: Toy = {}): Record<string, Buffer> {
  const bytes = Array.from({ length: 256 }, (_, byte) => String.fromCharCode(byte));
  const words = Object.entries(next)
    .flat(2)
    .filter((word) => word.length > 1);
  const added = [...new Set([...CONTROL_TOKENS, ...MARKERS, ...words])];
  const tokens = [...bytes, '  ', ...added];

  let state = seed;
  const likings = Array.from({ length: SIZE * SIZE }, (_, place): number => {
    state = (Math.imul(state, 1103515245) + 12345) >>> 0;
    const token = tokens[Math.floor(place / SIZE)] ?? '';
    const rank = next[tokens[place % SIZE] ?? '']?.indexOf(token) ?? -1;
    if (rank >= 0) return 15 - rank;
    if (token === END || token === '"') return 4;
    return /^[ -~]$/.test(token) ? 1 + (state >>> 26) / 32 : 0;
  });
  const square = (values: (place: number) => number) => ({ shape: [SIZE, SIZE], values });
  const ones = { shape: [SIZE], values: () => 1 };
  const projections = ['q', 'k', 'v', 'o']
    .map((name) => `self_attn.${name}`)
    .concat('mlp.gate', 'mlp.up', 'mlp.down');
  const tensors = {
    'model.embed_tokens': square((place) => Number(place % (SIZE + 1) === 0)),
    'model.norm': ones,
    lm_head: square((place) => likings[place] ?? 0),
    'model.layers.0.input_layernorm': ones,
    'model.layers.0.post_attention_layernorm': ones,
    ...Object.fromEntries(projections.map((name) => [`model.layers.0.${name}_proj`, square(() => 0)])),
  };

  const json = (value: unknown) => Buffer.from(JSON.stringify(value, null, 1));
  return {
    'config.json': json({
      model_type: 'llama',
      vocab_size: SIZE,
      hidden_size: SIZE,
      intermediate_size: SIZE,
      num_hidden_layers: 1,
      num_attention_heads: 9,
      max_position_embeddings: 4096,
      rms_norm_eps: 1e-5,
      ...config,
    }),
    'tokenizer.json': json({
      pre_tokenizer: { type: 'ByteLevel' },
      model: {
        type: 'BPE',
        vocab: Object.fromEntries([...byteNames(), 'ĠĠ'].map((name, id) => [name, id])),
        merges: ['Ġ Ġ'],
      },
      added_tokens: added.map((content, i) => ({
        id: 257 + i,
        content,
        special: CONTROL_TOKENS.includes(content),
      })),
    }),
    'tokenizer_config.json': json({ bos_token: '<|im_start|>', eos_token: END, chat_template: template }),
    'model.safetensors': safetensors(tensors, type),
  };
}

/** How GPT-2's vocabulary spells each byte. */
function byteNames(): string[] {
  let moved = 256;
  return Array.from({ length: 256 }, (_, byte) =>
    String.fromCharCode(/[!-~¡-¬®-ÿ]/.test(String.fromCharCode(byte)) ? byte : moved++),
  );
}

function safetensors(
  tensors: Record<string, { shape: number[]; values(place: number): number }>,
  dtype: string,
): Buffer {
  const header: Record<string, unknown> = { __metadata__: { format: 'pt' } };
  let offset = 0;
  const bodies = Object.entries(tensors).map(([name, { shape, values }]) => {
    const bits = new Uint32Array(
      Float32Array.from({ length: shape.reduce((a, b) => a * b) }, (_, i) => values(i)).buffer,
    );
    const narrow = (word: number) => (dtype === 'BF16' ? word >>> 16 : word && (word >>> 13) - (112 << 10));
    const body = Buffer.from((dtype === 'F32' ? bits : Uint16Array.from(bits, narrow)).buffer);
    header[`${name}.weight`] = { dtype, shape, data_offsets: [offset, offset + body.length] };
    offset += body.length;
    return body;
  });
  const text = Buffer.from(JSON.stringify(header));
  return Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(text.length)).buffer), text, ...bodies]);
}

/** A folder that lasts for the test. */
export function scratch(files: Record<string, Buffer | string> = {}): string {
  const root = mkdtempSync(join(tmpdir(), 'toolspan-local-'));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const folder = join(root, 'a folder');
  mkdirSync(folder);
  for (const [name, bytes] of Object.entries(files)) writeFileSync(join(folder, name), bytes);
  return folder;
}

export function user(text: string): Message {
  return { role: 'user', content: [{ type: 'text', text }] };
}

export function result(text: string): Message {
  return { role: 'tool', callId: '1', name: 'paint', content: [{ type: 'text', text }] };
}

export async function ask(model: Model, request: Partial<ModelRequest> = {}) {
  const events: ModelEvent[] = [];
  for await (const event of model.stream({ messages: [user('Hi')], ...request })) events.push(event);
  const finish = events.at(-1);
  if (finish?.type !== 'finish') throw new Error('The last event is not "finish".');
  const streamed = (type: string) =>
    events.map((event) => (event.type === type && 'text' in event ? event.text : '')).join('');
  const calls = finish.message.content.filter((part) => part.type === 'call');
  return { ...finish, events, calls, streamed, text: streamed('text_delta') };
}
