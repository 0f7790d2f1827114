import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { convertToGguf } from '../src/convert/convert.ts';
import { listTensors } from '../src/convert/safetensors.ts';
import { scratch, toyFiles } from './toy-model.ts';

const files = toyFiles();

function safetensors(header: unknown, body: Buffer, lengthError = 0): Buffer {
  const text = Buffer.from(JSON.stringify(header));
  return Buffer.concat([
    Buffer.from(BigUint64Array.of(BigInt(text.length + lengthError)).buffer),
    text,
    body,
  ]);
}

it('reads any header as tensors that lie inside the file, or says what is wrong with it', async () => {
  const folder = scratch();
  const count = fc.constantFrom<unknown>(0, 0, 1, 2, 2, 4, 4, 8, 16, 17, -1, 0.5, 2 ** 53, '4', null);
  const counts = fc.oneof(fc.array(count, { maxLength: 2 }), fc.constantFrom([2], [0, 4], [8, 16], {}));
  const dtype = fc.constantFrom<unknown>('F32', 'F16', 'BF16', 'constructor', { toString: 1 });
  const entry = fc.record({ dtype, shape: counts, data_offsets: counts });
  const header = fc.oneof(fc.dictionary(fc.constantFrom('a', '__proto__'), entry), fc.jsonValue());
  await fc.assert(
    fc.asyncProperty(header, fc.constantFrom(0, 0, 0, -1, 2 ** 40), async (value, lengthError) => {
      const bytes = safetensors(value, Buffer.alloc(16), lengthError);
      writeFileSync(join(folder, 'a.safetensors'), bytes);
      const tensors = await listTensors(folder).catch((error: Error) => error);
      if (tensors instanceof Error) return void expect(tensors.message).toMatch(/is cut short|only F32/);
      for (const { offset, shape, type } of tensors.values()) {
        expect(offset + shape.reduce((a, b) => a * b, type === 'F32' ? 4 : 2)).toBeLessThanOrEqual(
          bytes.length,
        );
      }
    }),
    { seed: 1, numRuns: 200 },
  );
});

it.each([
  [{ dtype: 'F32' }, 'is cut short'],
  [{ shape: [2 ** 40, 0], data_offsets: [0, 0] }, 'its lm_head.weight has the shape [1099511627776, 0]'],
])('refuses a tensor that is said to have %j', async (change, reason) => {
  const bytes = files['model.safetensors'] as Buffer;
  const end = 8 + Number(bytes.readBigUInt64LE());
  const header = JSON.parse(bytes.toString('utf8', 8, end));
  Object.assign(header['lm_head.weight'], change);
  const folder = scratch({ ...files, 'model.safetensors': safetensors(header, bytes.subarray(end)) });
  await expect(convertToGguf(folder, join(folder, 'toy.gguf'))).rejects.toThrow(reason);
});

it('refuses attention heads whose rows cannot be paired', async () => {
  const folder = scratch(toyFiles({ config: { num_attention_heads: 7 } }));
  await expect(convertToGguf(folder, join(folder, 'toy.gguf'))).rejects.toThrow('each attention head');
});
