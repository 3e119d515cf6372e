import { GitError } from '../git/git.ts';
import { RateLimited, statusOf } from '../github/errors.ts';
import type { Job } from '../pipeline/ledger/job.ts';
import { holdsFor, type Hold } from '../pipeline/ledger/waits.ts';
import type { Pass } from './context.ts';
import { warn } from './warn.ts';

const STRIKES = 5;
const NO_FORCE = /force.push|non-fast-forward/i;
const NETWORK = /unable to access|could not read from remote|RPC failed|hung up|HTTP \d|Authentication failed/i;

/** Trouble that passes by itself, and that no job is to blame for. */
const isTransient = (error: unknown) =>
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
  readonly unstorable = new Map<number, string>();
  readonly unforceable = new Set<number>();

  /** One broken job never stalls another. */
  isolator(pass: Pass): Isolate {
    return async ({ ledger: { issue } }, work) => {
      if (pass.broken.has(issue)) return;
      await work().catch((error: unknown) => {
        pass.broken.add(issue);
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

  /** Blames a refused push on the jobs whose refs GitHub named. */
  refused({ openJobs }: Pass, refs: string[], detail: string): void {
    const issues = refs.flatMap((ref) => Number(/slipway\/(?:issue-)?(\d+)/.exec(ref)?.[1]) || []);
    if (issues.length === 0) throw new Error(`GitHub refuses the journal: ${detail}`);
    for (const issue of issues) {
      const ledger = openJobs.loaded(issue)?.ledger;
      const isHeld = ledger && holdsFor(ledger, 'push-refused').length > 0;
      if (NO_FORCE.test(detail) && !this.unforceable.has(issue)) this.unforceable.add(issue);
      // A held job pushes nothing but the results that come in.
      else if (isHeld && !this.unstorable.has(issue)) this.unstorable.set(issue, detail);
      else this.#holds.set(issue, { rule: 'push-refused', detail });
    }
  }

  holdFor(issue: number): Hold | undefined {
    return this.#holds.get(issue);
  }

  clear(issue: number): void {
    this.#strikes.delete(issue);
    this.#holds.delete(issue);
    this.unstorable.delete(issue);
  }
}
