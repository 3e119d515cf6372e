import { GitError } from '../git/git.ts';
import { RateLimited, statusOf } from '../github/errors.ts';
import type { Job } from '../pipeline/ledger/job.ts';
import type { Hold } from '../pipeline/ledger/waits.ts';
import type { Pass } from './context.ts';
import { PushRefused } from './push.ts';
import type { Refusals } from './refusals.ts';
import { warn } from './warn.ts';

const STRIKES = 5;
const NETWORK = /unable to access|could not read from remote|RPC failed|hung up|HTTP \d|Authentication failed/i;

/** Trouble that passes by itself, and that no job is to blame for. */
export const isTransient = (error: unknown) =>
  error instanceof RateLimited ||
  (statusOf(error) ?? 0) >= 500 ||
  statusOf(error) === 401 ||
  (error instanceof GitError && NETWORK.test(error.stderr)) ||
  (error instanceof Error && (error.name === 'TimeoutError' || ['fetch failed', 'terminated'].includes(error.message)));

export type Isolate = (job: Job, work: () => Promise<void>) => Promise<void>;

/** Jobs that cannot be taken further. Each gets a hold that says why, journalled by a pass that does nothing else to it. */
export class JobFaults {
  readonly #strikes = new Map<number, number>();
  readonly #holds = new Map<number, Hold>();

  /** One broken job never stalls another. */
  isolator(pass: Pass, refusals: Refusals): Isolate {
    return async ({ ledger: { issue } }, work) => {
      if (pass.broken.has(issue)) return;
      await work().catch(async (error: unknown) => {
        pass.broken.add(issue);
        if (error instanceof PushRefused) return refusals.refused(pass, issue, error.message);
        this.#threw(issue, error);
        warn(pass, error, 'Could not take the job further; will try again', { job: issue });
      });
    };
  }

  #threw(issue: number, error: unknown): void {
    if (isTransient(error)) return;
    const strikes = (this.#strikes.get(issue) ?? 0) + 1;
    this.#strikes.set(issue, strikes);
    if (strikes >= STRIKES) this.#holds.set(issue, { rule: 'fault', detail: String(error).slice(0, 2000) });
  }

  holdFor(issue: number): Hold | undefined {
    return this.#holds.get(issue);
  }

  clear(issue: number): void {
    this.#strikes.delete(issue);
    this.#holds.delete(issue);
  }
}
