import { ModelError } from '@toolspan/provider';

const WAYS_ON =
  'Set OPENAI_API_KEY or ANTHROPIC_API_KEY; or set OPENAI_BASE_URL to a local server such as Ollama ' +
  '(http://localhost:11434/v1) and name its model with -m; or name a model file with -m local:FILE.gguf.';

/** There is no model to run. The message gives the reason, then the three ways on. */
export function unavailable(reason: string): ModelError {
  return new ModelError('unavailable', `${reason}\n${WAYS_ON}`);
}
