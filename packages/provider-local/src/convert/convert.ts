import { open, rename, rm } from 'node:fs/promises';
import { ggufHeader, paddingAfter, tensorBytes } from './gguf-header.ts';
import { checkArchitecture, llamaLayout, type PlannedTensor, storedRowOf } from './llama-layout.ts';
import { readSettings } from './model-folder.ts';
import { decodeValues, quantize } from './quantize.ts';
import { bytesPerValue, listTensors } from './safetensors.ts';
import { vocabularyFields } from './vocabulary.ts';

/** About how many values are in memory at once, whatever the model's size. */
const VALUES_AT_ONCE = 1 << 20;

export interface ConvertOptions {
  onProgress?(done: number, total: number): void;
  signal?: AbortSignal | undefined;
}

/** Writes a Llama model's safetensors folder as one Q8_0 GGUF file, which appears only when it is whole. */
export async function convertToGguf(
  folder: string,
  file: string,
  options: ConvertOptions = {},
): Promise<void> {
  const config = await readSettings(folder, 'config.json');
  checkArchitecture(config);
  const { fields, tensors, vocabularySize } = llamaLayout(config, await listTensors(folder));
  const header = ggufHeader(
    { ...fields, ...(await vocabularyFields(folder, config, vocabularySize)) },
    tensors,
  );

  const total = tensors.reduce((sum, tensor) => sum + tensorBytes(tensor), 0);
  let done = 0;
  const partial = `${file}.part`;
  const output = await open(partial, 'w');
  try {
    await output.writeFile(header);
    for (const tensor of tensors) {
      for await (const bytes of convertRows(tensor)) {
        options.signal?.throwIfAborted();
        await output.writeFile(bytes);
        done += bytes.length;
        options.onProgress?.(done, total);
      }
      await output.writeFile(paddingAfter(tensorBytes(tensor)));
    }
    await output.sync();
    await output.close();
    await rename(partial, file);
  } catch (error) {
    await output.close();
    await rm(partial, { force: true });
    throw error;
  }
}

/** Yields a tensor's bytes, some rows at a time. Each piece is overwritten by the next. */
async function* convertRows({ stored, shape, type, headRows }: PlannedTensor): AsyncGenerator<Uint8Array> {
  const columns = shape.at(-1) ?? 1;
  const rows = shape.slice(0, -1).reduce((a, b) => a * b, 1);
  const group = headRows ?? 1;
  const rowsAtOnce = Math.min(rows, Math.ceil(VALUES_AT_ONCE / columns / group) * group);
  const storedRowBytes = columns * bytesPerValue(stored.type);
  const rowBytes = tensorBytes({ shape: [columns], type });

  const raw = new Uint8Array(rowsAtOnce * storedRowBytes);
  const values = new Float32Array(rowsAtOnce * columns);
  const converted = new ArrayBuffer(rowsAtOnce * rowBytes);
  const blocks = new Int8Array(converted);
  const input = await open(stored.file);
  try {
    for (let first = 0; first < rows; first += rowsAtOnce) {
      const count = Math.min(rowsAtOnce, rows - first);
      const length = count * storedRowBytes;
      const { bytesRead } = await input.read(raw, 0, length, stored.offset + first * storedRowBytes);
      if (bytesRead < length) throw new Error(`${stored.file} is cut short`);
      decodeValues(raw, stored.type, values.subarray(0, count * columns));
      for (let row = 0; row < count; row++) {
        const start = storedRowOf(row, headRows) * columns;
        const rowValues = values.subarray(start, start + columns);
        if (type === 'Q8_0') quantize(rowValues, blocks, row * rowBytes);
        else new Float32Array(converted, row * rowBytes, columns).set(rowValues);
      }
      yield new Uint8Array(converted, 0, count * rowBytes);
    }
  } finally {
    await input.close();
  }
}
