/** Collects output of any size in fixed memory, by keeping its head and its tail. */
export class BoundedOutput {
  readonly #kept: number;
  /** The head, then room for two tails, so that the tail is moved back only once for each of its lengths. */
  readonly #bytes: Buffer;
  #used = 0;
  #total = 0;

  /** `keptBytes` is the size of each end. */
  constructor(keptBytes: number) {
    this.#kept = keptBytes;
    this.#bytes = Buffer.allocUnsafe(3 * keptBytes);
  }

  get isEmpty(): boolean {
    return this.#total === 0;
  }

  add(chunk: Buffer): void {
    this.#total += chunk.length;
    for (let from = 0; from < chunk.length; ) {
      if (this.#used === this.#bytes.length) {
        this.#bytes.copyWithin(this.#kept, 2 * this.#kept);
        this.#used = 2 * this.#kept;
      }
      const copied = chunk.copy(this.#bytes, this.#used, from);
      from += copied;
      this.#used += copied;
    }
  }

  /** All of it, or its ends around a note of what is left out. No character is cut in two. */
  text(): string {
    const bytes = this.#bytes.subarray(0, this.#used);
    if (this.#total <= 2 * this.#kept) return bytes.toString();
    // A streaming decoder holds back a character that is not complete.
    const head = new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes.subarray(0, this.#kept), {
      stream: true,
    });
    let tail = bytes.subarray(-this.#kept);
    for (let cut = 0; cut < 3 && continuesCharacter(tail[0]); cut++) tail = tail.subarray(1);
    return `${head}\n[${this.#total - 2 * this.#kept} of ${this.#total} bytes left out]\n${tail}`;
  }
}

function continuesCharacter(byte = 0): boolean {
  return (byte & 0xc0) === 0x80;
}
