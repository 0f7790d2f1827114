import { isRecord } from '@toolspan/tools-generics/internal';
import { Failure } from './failure.ts';

/** What stands for `data: [DONE]`. */
export const DONE: Record<string, unknown> = Object.freeze({});

/**
 * Reads an answer as server-sent events, as one JSON document or as JSON lines, whichever it turns out
 * to be: small servers get the content type wrong. Each byte is looked at once, however long its line.
 */
export class AnswerParser {
  readonly #decoder = new TextDecoder();
  readonly #emit: (event: Record<string, unknown>) => void;
  #isStream: boolean | undefined;
  #pending = '';
  /** The lines of an event whose JSON is not whole yet. */
  #data = '';
  #name = '';

  constructor(emit: (event: Record<string, unknown>) => void) {
    this.#emit = emit;
  }

  push(bytes: Uint8Array): void {
    const text = this.#decoder.decode(bytes, { stream: true });
    if (this.#isStream === undefined && text.trim()) this.#isStream = !/^\s*[{[<]/.test(text);
    let start = 0;
    for (let end = this.#isStream ? text.indexOf('\n') : -1; end >= 0; end = text.indexOf('\n', start)) {
      this.#readLine(this.#pending + text.slice(start, end));
      this.#pending = '';
      start = end + 1;
    }
    this.#pending += text.slice(start);
  }

  end(): void {
    const rest = this.#pending;
    if (this.#isStream) this.#readLine(rest);
    else if (rest.trimStart().startsWith('<')) throw new Failure(rest, 200);
    else if (!this.#readJson(rest)) for (const line of rest.split('\n')) this.#readJson(line);
  }

  #readLine(line: string): void {
    if (line.startsWith('data:')) {
      const data = this.#data + line.slice(5).trim();
      if (data === '[DONE]') this.#emit(DONE);
      else this.#data = this.#readJson(data) ? '' : data;
    } else if (line.startsWith('event:')) {
      this.#name = line.slice(6).trim();
    } else if (line.startsWith('error:')) {
      // As llama.cpp's server has written it.
      this.#readJson(`{"error":${line.slice(6)}}`);
    } else if (!line.trim()) {
      // To go on past a lost event could run a call with a piece of its arguments missing.
      if (this.#data.startsWith('{')) throw new Failure('the answer had an event that is not JSON');
      this.#data = this.#name = '';
    }
  }

  #readJson(text: string): boolean {
    let value: unknown;
    try {
      value = JSON.parse(text);
    } catch {
      return false;
    }
    for (const event of Array.isArray(value) ? value : [value]) {
      if (!isRecord(event)) continue;
      if (this.#name) event.type ??= this.#name;
      this.#emit(event);
    }
    return true;
  }
}
