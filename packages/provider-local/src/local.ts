import type { Model } from '@toolspan/provider';
import type { LocalOptions } from './options.ts';

/**
 * Loads an open model into this process, downloading it first if need be.
 *
 * @param name A `.gguf` file, a folder of safetensors, or a name on Hugging Face: `OWNER/REPO`, or
 *   `OWNER/REPO:QUANTIZATION`. Without one, the first model of the default list that can be had.
 * @throws A `ModelError` with the code `unavailable` when there is no model to run.
 */
export async function local(name?: string, options: LocalOptions = {}): Promise<Model> {
  const { openModel } = await import('./open-model.ts');
  return openModel(name, options);
}
