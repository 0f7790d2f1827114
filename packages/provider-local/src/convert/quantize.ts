import type { ValueType } from './safetensors.ts';

/** Q8_0 stores each 32 values as one half-precision scale and 32 signed bytes. */
export const BLOCK_VALUES = 32;
export const BLOCK_BYTES = 34;

/** Widens stored values into `values`, which sets how many are read. `bytes` must start its buffer. */
export function decodeValues(bytes: Uint8Array, type: ValueType, values: Float32Array): void {
  if (type === 'F32') {
    values.set(new Float32Array(bytes.buffer, 0, values.length));
    return;
  }
  const halves = new Uint16Array(bytes.buffer, 0, values.length);
  if (type === 'BF16') {
    const bits = new Uint32Array(values.buffer, values.byteOffset, values.length);
    for (let i = 0; i < halves.length; i++) bits[i] = (halves[i] as number) << 16;
    return;
  }
  halfTable ??= Float32Array.from({ length: 0x10000 }, (_, half) => fromHalf(half));
  const table = halfTable;
  for (let i = 0; i < halves.length; i++) values[i] = table[halves[i] as number] as number;
}

let halfTable: Float32Array | undefined;

/** Writes the values as Q8_0 blocks, from `offset` on. */
export function quantize(values: Float32Array, blocks: Int8Array, offset: number): void {
  let place = offset;
  for (let start = 0; start < values.length; start += BLOCK_VALUES) {
    const end = start + BLOCK_VALUES;
    let largest = 0;
    for (let i = start; i < end; i++) {
      const size = Math.abs(values[i] as number);
      if (size > largest) largest = size;
    }
    const scale = toHalf(largest / 127);
    blocks[place++] = scale & 0xff;
    blocks[place++] = scale >> 8;
    const inverse = largest === 0 ? 0 : 127 / largest;
    // Truncating a number that was made positive rounds it, several times faster than Math.round.
    for (let i = start; i < end; i++) blocks[place++] = (((values[i] as number) * inverse + 128.5) | 0) - 128;
  }
}

function fromHalf(half: number): number {
  const sign = half & 0x8000 ? -1 : 1;
  const exponent = (half >> 10) & 0x1f;
  const fraction = half & 0x3ff;
  if (exponent === 0x1f) return fraction ? Number.NaN : sign * Number.POSITIVE_INFINITY;
  return sign * (exponent === 0 ? fraction * 2 ** -24 : (1024 + fraction) * 2 ** (exponent - 25));
}

const single = new Float32Array(1);
const singleBits = new Uint32Array(single.buffer);

/** The nearest half-precision number to one that is not negative. */
function toHalf(value: number): number {
  if (value < 2 ** -14) return Math.round(value * 2 ** 24);
  single[0] = value;
  return Math.min((((singleBits[0] as number) + 0x1000) >>> 13) - (112 << 10), 0x7bff);
}
