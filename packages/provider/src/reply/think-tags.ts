const OPEN = '<think>';
const CLOSE = '</think>';

/** Splits off the `<think>…</think>` that opens an open model's reply when its server has not done so. */
export class ThinkTagReader {
  #state: 'start' | 'thinking' | 'after' | 'text' = 'start';
  #held = '';

  push(piece: string): { reasoning: string; text: string } {
    if (this.#state === 'text') return { reasoning: '', text: piece };
    let rest = this.#held + piece;
    let reasoning = '';
    this.#held = '';
    if (this.#state === 'start') {
      const start = rest.trimStart();
      if (start.startsWith(OPEN)) [this.#state, rest] = ['thinking', start.slice(OPEN.length)];
      else if (OPEN.startsWith(start)) [this.#held, rest] = [rest, ''];
      else this.#state = 'text';
    }
    if (this.#state === 'thinking') {
      const end = rest.indexOf(CLOSE);
      const sure = end >= 0 ? end : Math.max(0, rest.length - CLOSE.length);
      reasoning = rest.slice(0, sure);
      if (end >= 0) [this.#state, rest] = ['after', rest.slice(end + CLOSE.length)];
      else [this.#held, rest] = [rest.slice(sure), ''];
    }
    if (this.#state === 'after') {
      rest = rest.trimStart();
      if (rest) this.#state = 'text';
    }
    return { reasoning, text: rest };
  }

  end(): { reasoning: string; text: string } {
    return this.#state === 'thinking'
      ? { reasoning: this.#held, text: '' }
      : { reasoning: '', text: this.#held };
  }
}
