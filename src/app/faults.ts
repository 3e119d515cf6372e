import { GitError } from '../git/git.ts';
import { RateLimited, statusOf } from '../github/errors.ts';
import type { Hold } from '../pipeline/waits.ts';

const STRIKES = 5;
const NETWORK = /unable to access|could not read from remote|RPC failed|hung up|HTTP \d|Authentication failed/i;

/** Trouble that passes by itself, and that no job is to blame for. */
export const isTransient = (error: unknown) =>
  error instanceof RateLimited ||
  (statusOf(error) ?? 0) >= 500 ||
  statusOf(error) === 401 ||
  (error instanceof GitError && NETWORK.test(error.stderr)) ||
  (error instanceof Error && (error.name === 'TimeoutError' || error.message === 'fetch failed'));

/** Jobs that cannot be taken further. Each gets a hold that says why, journalled by a pass that does nothing else to it. */
export class Faults {
  readonly #strikes = new Map<number, number>();
  readonly #holds = new Map<number, Hold>();

  threw(issue: number, error: unknown): void {
    if (isTransient(error)) return;
    const strikes = (this.#strikes.get(issue) ?? 0) + 1;
    this.#strikes.set(issue, strikes);
    if (strikes === STRIKES) this.#holds.set(issue, { rule: 'fault', detail: String(error).slice(0, 2000) });
  }

  refused(issue: number, detail: string): void {
    this.#holds.set(issue, { rule: 'push-refused', detail });
  }

  holdFor(issue: number): Hold | undefined {
    return this.#holds.get(issue);
  }

  clear(issue: number): void {
    this.#strikes.delete(issue);
    this.#holds.delete(issue);
  }
}
