import type { CallPart, Json } from '@toolspan/tools-generics';
import { isRecord } from '@toolspan/tools-generics/internal';

/** A call that a model wrote in its text. Its name is as the model wrote it. */
export type TextCall = Pick<CallPart, 'name' | 'input' | 'unreadable'>;

const OPEN = '<tool_call>';
const CLOSE = '</tool_call>';

/**
 * Takes `<tool_call>…</tool_call>` out of a stream of text, in one pass. Text that may be the start of a
 * call is held back until that is clear. A call stays text if it names no known tool or is quoted as code.
 */
export class TextCallReader {
  readonly calls: TextCall[] = [];
  readonly #isKnown: (name: string) => boolean;
  readonly #code = new CodeTracker();
  /** How much of the tag that is awaited has been seen. */
  #matched = 0;
  /** What follows an opening tag; undefined outside a call. */
  #body: string | undefined;
  #form: 'json' | 'xml' | undefined;
  #inString = false;
  #escaped = false;

  constructor(isKnown: (name: string) => boolean) {
    this.#isKnown = isKnown;
  }

  /** Reads the next piece, and gives the text that may be shown now. */
  push(piece: string): string {
    let shown = '';
    for (const char of piece) shown += this.#body === undefined ? this.#readText(char) : this.#readCall(char);
    return shown;
  }

  /** Gives the text that was still held. `cutOff` says that the reply ended at the token limit. */
  end(cutOff = false): string {
    if (this.#body !== undefined) return this.#close('', cutOff ? 'cut_off' : 'malformed');
    const held = OPEN.slice(0, this.#matched);
    this.#matched = 0;
    return held;
  }

  #readText(char: string): string {
    const isQuoted = this.#code.read(char);
    if (!isQuoted && char === OPEN[this.#matched]) {
      if (++this.#matched === OPEN.length) [this.#body, this.#matched] = ['', 0];
      return '';
    }
    if (!this.#matched) return char;
    const held = OPEN.slice(0, this.#matched);
    this.#matched = char === '<' ? 1 : 0;
    return this.#matched ? held : held + char;
  }

  #readCall(char: string): string {
    if (!this.#form && char.trim()) {
      this.#form = char === '{' ? 'json' : char === '<' ? 'xml' : undefined;
      if (!this.#form) return this.#close('', 'malformed') + this.#readText(char);
    }
    this.#body += char;
    if (this.#escaped) this.#escaped = false;
    else if (this.#inString && char === '\\') this.#escaped = true;
    else if (this.#form === 'json' && char === '"') this.#inString = !this.#inString;
    if (this.#inString) return '';
    this.#matched = char === CLOSE[this.#matched] ? this.#matched + 1 : char === '<' ? 1 : 0;
    return this.#matched === CLOSE.length ? this.#close(CLOSE, 'malformed') : '';
  }

  #close(tag: string, otherwise: 'cut_off' | 'malformed'): string {
    const written = this.#body ?? '';
    const body = written.slice(0, written.length - (tag ? tag.length : this.#matched)).trim();
    const call = this.#form === 'xml' ? readXmlCall(body, otherwise) : readJsonCall(body, otherwise);
    [this.#body, this.#form, this.#matched, this.#inString, this.#escaped] = [
      undefined,
      undefined,
      0,
      false,
      false,
    ];
    if (!call || !this.#isKnown(call.name)) return OPEN + written;
    this.calls.push(call);
    return '';
  }
}

/** Reads the calls in a whole text, and gives what is left of it. */
export function readTextCalls(
  text: string,
  isKnown: (name: string) => boolean,
  cutOff = false,
): { text: string; calls: TextCall[] } {
  const reader = new TextCallReader(isKnown);
  return { text: reader.push(text) + reader.end(cutOff), calls: reader.calls };
}

function readJsonCall(body: string, unreadable: 'cut_off' | 'malformed'): TextCall | undefined {
  try {
    const call: unknown = JSON.parse(body);
    if (!isRecord(call) || typeof call.name !== 'string') return undefined;
    const input = call.arguments ?? call.parameters ?? call.input ?? {};
    return { name: call.name, input: typeof input === 'string' ? JSON.parse(input) : input };
  } catch {
    const name = /["']name["']\s*:\s*["']([^"']+)["']/.exec(body)?.[1];
    return name === undefined ? undefined : { name, input: {}, unreadable };
  }
}

/** Qwen's coder models write `<function=NAME><parameter=KEY>TEXT</parameter></function>`. Repair gives the text its type. */
function readXmlCall(body: string, unreadable: 'cut_off' | 'malformed'): TextCall | undefined {
  const name = /^<function=([^>\s]+)>/.exec(body)?.[1];
  if (name === undefined) return undefined;
  const pieces = body.split('</parameter>');
  const rest = pieces.pop() ?? '';
  const fields = pieces.map((piece) => /<parameter=([^>\s]{1,200})>\n?(.*)/s.exec(piece));
  if (!rest.endsWith('</function>') || rest.includes('<parameter=') || fields.includes(null)) {
    return { name, input: {}, unreadable };
  }
  const input: Json = Object.fromEntries(fields.map((field) => [field?.[1], field?.[2]?.replace(/\n$/, '')]));
  return { name, input };
}

/** Follows Markdown's code fences and code spans, a character at a time. */
class CodeTracker {
  /** The run of backticks or tildes that opened the code; empty outside code. */
  #opener = '';
  #run = '';

  /** Says whether the character stands in code. */
  read(char: string): boolean {
    if (this.#run && char !== this.#run[0]) this.#endRun();
    if (char === '`' || char === '~') this.#run += char;
    // A stray backtick must not hide the calls on later lines.
    else if (char === '\n' && this.#opener.length < 3) this.#opener = '';
    return this.#opener !== '';
  }

  #endRun(): void {
    const run = this.#run;
    this.#run = '';
    if (!this.#opener) this.#opener = run[0] === '`' || run.length >= 3 ? run : '';
    else if (this.#opener.length < 3 ? run === this.#opener : run.startsWith(this.#opener)) this.#opener = '';
  }
}
