import { LRUCache } from 'lru-cache';

/** One bound for the whole process, however many repositories it serves. */
const remembered = new LRUCache<string, { value: unknown }>({
  maxSize: 40 * 1024 * 1024,
  maxEntrySize: 8 * 1024 * 1024,
});
const ENTRY_BYTES = 400;
let caches = 0;

/** Answers that can never change, because their questions name content. The least recently used are forgotten. */
export class MemoCache<T> {
  readonly #scope = caches++;
  readonly #weigh: (value: T) => number;
  readonly #pending = new Map<string, Promise<T>>();

  /** `weigh` estimates a value's bytes. */
  constructor(weigh: (value: T) => number = () => 0) {
    this.#weigh = weigh;
  }

  keep(key: string, value: T): T {
    remembered.set(`${this.#scope} ${key}`, { value }, { size: ENTRY_BYTES + this.#weigh(value) });
    return value;
  }

  async recall(key: string, compute: () => Promise<T>): Promise<T> {
    const known = remembered.get(`${this.#scope} ${key}`);
    if (known) return known.value as T;
    const answer =
      this.#pending.get(key) ??
      compute()
        .then((value) => this.keep(key, value))
        .finally(() => this.#pending.delete(key));
    this.#pending.set(key, answer);
    return answer;
  }
}
