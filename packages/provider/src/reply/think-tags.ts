const OPEN = '<think>';
const CLOSE = '</think>';

/** Splits off the `<think>…</think>` that opens an open model's reply when its server has not done so. */
export class ThinkTagReader {
  #state: 'start' | 'thinking' | 'after' | 'text' = 'start';
  /** The white space that the reply starts with. */
  #lead = '';
  /** What may be the start of a tag. */
  #held = '';

  push(piece: string): { reasoning: string; text: string } {
    if (this.#state === 'text') return { reasoning: '', text: piece };
    let rest = this.#held + piece;
    let reasoning = '';
    this.#held = '';
    if (this.#state === 'start') {
      const start = rest.trimStart();
      this.#lead += rest.slice(0, rest.length - start.length);
      if (start.startsWith(OPEN))
        [this.#state, this.#lead, rest] = ['thinking', '', start.slice(OPEN.length)];
      else if (OPEN.startsWith(start)) [this.#held, rest] = [start, ''];
      else [this.#state, this.#lead, rest] = ['text', '', this.#lead + start];
    }
    if (this.#state === 'thinking') {
      const end = rest.indexOf(CLOSE);
      const tag = rest.lastIndexOf('<');
      const sure = end >= 0 ? end : tag >= 0 && CLOSE.startsWith(rest.slice(tag)) ? tag : rest.length;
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
      : { reasoning: '', text: this.#lead + this.#held };
  }
}
