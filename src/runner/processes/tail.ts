/** The end of a stream of any length, in bounded memory. */
export class Tail {
  readonly #limit: number;
  #chunks: Buffer[] = [];
  #bytes = 0;

  constructor(limit: number) {
    this.#limit = limit;
  }

  add(chunk: Buffer) {
    this.#chunks.push(chunk);
    this.#bytes += chunk.length;
    if (this.#bytes < 2 * this.#limit) return;
    this.#chunks = [this.#end()];
    this.#bytes = this.#limit;
  }

  text() {
    return this.#end().toString();
  }

  #end() {
    return Buffer.concat(this.#chunks).subarray(-this.#limit);
  }
}
