/** Seeded randomness, so that a history is replayed from its number alone. */
export class Dice {
  #state: number;

  constructor(seed: number) {
    this.#state = Math.imul(seed, 0x9e3779b1);
  }

  /** From 0 up to 1. */
  next(): number {
    this.#state = (this.#state + 0x9e3779b9) | 0;
    let bits = Math.imul(this.#state ^ (this.#state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  }

  chance = (probability: number) => this.next() < probability;
  between = (least: number, most: number) => least + Math.floor(this.next() * (most - least + 1));
  pick = <T>(choices: readonly T[]): T => choices[this.between(0, choices.length - 1)];
  some = <T>(choices: readonly T[], probability: number): T[] => choices.filter(() => this.chance(probability));
}
