import type { Prompt } from '../prompt/prompt.ts';
import type { Engine, GenerateOptions } from '../runtime/engine.ts';

/** A reply whose last so many tokens are one passage over and over is stuck, and is cut off. */
const STUCK_TOKENS = 400;
const LONGEST_PASSAGE = 80;

/** What holds for every stage of a reply. */
type Settings = Omit<GenerateOptions, 'grammar'>;

interface ContinueOptions extends Pick<GenerateOptions, 'grammar'> {
  /** Stands after the draft for this continuation alone. */
  lead?: Prompt;
  /** Ends this continuation early, without ending the reply. */
  budget?: number;
}

/** A prompt and the settled start of its reply, which the model continues in stages under one token limit. */
export class Draft {
  outputTokens = 0;
  cutOff = false;
  #prompt: Prompt;
  readonly #engine: Engine;
  readonly #maxTokens: number;
  readonly #settings: Settings;

  constructor(engine: Engine, prompt: Prompt, maxTokens: number, settings: Settings) {
    this.#engine = engine;
    this.#prompt = prompt;
    this.#maxTokens = maxTokens;
    this.#settings = settings;
  }

  append(more: Prompt): void {
    this.#prompt = [...this.#prompt, ...more];
  }

  async *continue({ lead = [], budget, grammar }: ContinueOptions): AsyncGenerator<string> {
    const tokens = this.#engine.tokenize([...this.#prompt, ...lead]);
    // llama.cpp would make room in a full window by forgetting the prompt's start, so it must never fill.
    const room = Math.min(
      this.#maxTokens - this.outputTokens,
      this.#engine.contextWindow - tokens.length - 2,
    );
    this.cutOff ||= room <= 0;
    if (this.cutOff) return;

    const pieces: string[] = [];
    for await (const piece of this.#engine.generate(tokens, { ...this.#settings, grammar })) {
      this.cutOff = pieces.length >= room || isStuck(pieces);
      if (this.cutOff || pieces.length === budget) return;
      pieces.push(piece);
      this.outputTokens++;
      yield piece;
    }
  }
}

function isStuck(pieces: readonly string[]): boolean {
  if (pieces.length < STUCK_TOKENS) return false;
  const tail = pieces.slice(-STUCK_TOKENS);
  for (let period = 1; period <= LONGEST_PASSAGE; period++) {
    if (tail.every((piece, index) => index < period || piece === tail[index - period])) return true;
  }
  return false;
}
