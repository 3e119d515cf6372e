import type { Deadline } from '../processes/deadline.ts';

/** Below the least limit on silence. */
const MOST_MS = 10 * 60_000;
/** An agent that lost this much of its time is not to blame for running out. */
const EXCUSING = { leastMs: 60_000, share: 0.1 };

/** The time that one run spends waiting for a busy provider. Waiting keeps the paid context, but holds a runner. */
export class ProviderWaits {
  readonly #deadline: Pick<Deadline, 'remainingMs'>;
  readonly #excusingMs: number;
  #waitedMs = 0;

  constructor(deadline: Pick<Deadline, 'remainingMs'>) {
    this.#deadline = deadline;
    this.#excusingMs = Math.max(EXCUSING.leastMs, deadline.remainingMs * EXCUSING.share);
  }

  /** Counts a wait, unless it is too long for this run. */
  accept(ms: number): boolean {
    if (this.#waitedMs + ms > MOST_MS || ms > this.#deadline.remainingMs / 2) return false;
    this.#waitedMs += ms;
    return true;
  }

  get excusesTimeout() {
    return this.#waitedMs >= this.#excusingMs;
  }
}
