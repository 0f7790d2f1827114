import { BLOCK_BYTES, BLOCK_VALUES } from './quantize.ts';

const VERSION = 3;
const ALIGNMENT = 32;
const FIELD_TYPES = { uint32: 4, int32: 5, float32: 6, bool: 7, string: 8, array: 9 };
const TENSOR_TYPES = { F32: 0, Q8_0: 8 };

/** A bare number is a count. */
export type Field =
  number | boolean | string | { float: number } | { strings: string[] } | { ints: number[] };

export interface GgufTensor {
  name: string;
  /** Outermost first, as in PyTorch. */
  shape: number[];
  type: keyof typeof TENSOR_TYPES;
}

/** All of a GGUF file that comes before its tensors' values. Those follow in order, each padded. */
export function ggufHeader(fields: Record<string, Field>, tensors: readonly GgufTensor[]): Buffer {
  const entries = Object.entries(fields);
  const parts = [Buffer.from('GGUF'), uint32(VERSION), uint64(tensors.length), uint64(entries.length)];
  for (const [key, value] of entries) parts.push(string(key), field(value));

  let offset = 0;
  for (const tensor of tensors) {
    parts.push(string(tensor.name), uint32(tensor.shape.length), ...tensor.shape.toReversed().map(uint64));
    parts.push(uint32(TENSOR_TYPES[tensor.type]), uint64(offset));
    offset += tensorBytes(tensor) + paddingAfter(tensorBytes(tensor)).length;
  }
  const header = Buffer.concat(parts);
  return Buffer.concat([header, paddingAfter(header.length)]);
}

export function tensorBytes({ shape, type }: Omit<GgufTensor, 'name'>): number {
  const values = shape.reduce((a, b) => a * b, 1);
  return type === 'F32' ? values * 4 : (values / BLOCK_VALUES) * BLOCK_BYTES;
}

export function paddingAfter(bytes: number): Buffer {
  return Buffer.alloc((ALIGNMENT - (bytes % ALIGNMENT)) % ALIGNMENT);
}

function field(value: Field): Buffer {
  if (typeof value === 'number') return typed('uint32', uint32(value));
  if (typeof value === 'boolean') return typed('bool', Buffer.of(Number(value)));
  if (typeof value === 'string') return typed('string', string(value));
  if ('float' in value) return typed('float32', Buffer.from(Float32Array.of(value.float).buffer));
  if ('strings' in value) return array('string', value.strings.map(string));
  return array('int32', value.ints.map(uint32));
}

function typed(type: keyof typeof FIELD_TYPES, bytes: Buffer): Buffer {
  return Buffer.concat([uint32(FIELD_TYPES[type]), bytes]);
}

function array(type: keyof typeof FIELD_TYPES, items: Buffer[]): Buffer {
  return typed('array', typed(type, Buffer.concat([uint64(items.length), Buffer.concat(items)])));
}

function string(text: string): Buffer {
  const bytes = Buffer.from(text);
  return Buffer.concat([uint64(bytes.length), bytes]);
}

function uint32(value: number): Buffer {
  const bytes = Buffer.allocUnsafe(4);
  bytes.writeUInt32LE(value);
  return bytes;
}

function uint64(value: number): Buffer {
  const bytes = Buffer.allocUnsafe(8);
  bytes.writeBigUInt64LE(BigInt(value));
  return bytes;
}
