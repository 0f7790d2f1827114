const KEPT_BYTES = 512 * 1024;

/** Collects output of any size in fixed memory, by keeping its head and its tail. */
export class BoundedOutput {
  readonly #head: Buffer[] = [];
  readonly #tail: Buffer[] = [];
  #tailBytes = 0;
  #total = 0;

  get isEmpty(): boolean {
    return this.#total === 0;
  }

  add(chunk: Buffer): void {
    const room = Math.max(0, KEPT_BYTES - this.#total);
    this.#total += chunk.length;
    if (room) this.#head.push(chunk.subarray(0, room));
    if (chunk.length <= room) return;
    this.#tail.push(chunk.subarray(room));
    this.#tailBytes += chunk.length - room;
    while (this.#tailBytes - (this.#tail[0]?.length ?? 0) >= KEPT_BYTES) {
      this.#tailBytes -= this.#tail.shift()?.length ?? 0;
    }
  }

  text(): string {
    const dropped = this.#total - 2 * KEPT_BYTES;
    if (dropped <= 0) return Buffer.concat([...this.#head, ...this.#tail]).toString();
    const tail = Buffer.concat(this.#tail).subarray(-KEPT_BYTES);
    return `${Buffer.concat(this.#head)}\n[${dropped} of ${this.#total} bytes left out]\n${tail}`;
  }
}
