import { unsavedComment } from '../views/comments/unsaved.ts';
import type { Pass } from './context.ts';
import { warn } from './warn.ts';

const NO_FORCE = /force.push|non-fast-forward/i;
/** Most failed pushes are an outage. After this many in a row, the jobs are tried one by one. */
const OUTAGE_FAILURES = 2;
/** A push that fails this often, while GitHub takes others, counts as refused. */
const STRIKES = 5;

/**
 * What GitHub would not take from each job. A job that was refused gets a pass in which it only hears people and is
 * held, which leaves little to refuse. If that is refused too, its issue is told directly, and it starts over.
 */
export class Refusals {
  /** GitHub's words, for jobs whose hold is not saved yet. */
  readonly pending = new Map<number, string>();
  readonly unforceable = new Set<number>();
  readonly #strikes = new Map<number, number>();
  readonly #told = new Set<number>();
  #failures = 0;

  async refused(pass: Pass, issue: number, detail: string): Promise<void> {
    warn(pass, new Error(detail), 'GitHub refused a push', { job: issue });
    if (NO_FORCE.test(detail) && !this.unforceable.has(issue)) this.unforceable.add(issue);
    else if (this.pending.delete(issue)) await this.#tell(pass, issue, detail);
    else this.pending.set(issue, detail);
  }

  /** Counts a push of these jobs that failed with no reason given, and says whether to look for the job at fault. */
  suspects(issues: number[]): boolean {
    this.#failures += 1;
    return this.#failures > OUTAGE_FAILURES || issues.some((issue) => this.#strikes.has(issue));
  }

  /** The job's push failed, and another then went through. */
  async failed(pass: Pass, issue: number, detail: string): Promise<void> {
    const strikes = (this.#strikes.get(issue) ?? 0) + 1;
    this.#strikes.set(issue, strikes);
    if (strikes >= STRIKES) await this.refused(pass, issue, detail);
    else warn(pass, new Error(detail), 'A push failed; will try again', { job: issue });
  }

  saved(issue: number): void {
    this.#failures = 0;
    this.#strikes.delete(issue);
    this.#told.delete(issue);
  }

  /** The journal cannot record this comment, so an earlier process's is found by its marker. */
  async #tell(pass: Pass, issue: number, detail: string): Promise<void> {
    if (this.#told.has(issue)) return;
    const { client, identity, journal } = pass;
    const marker = `<!-- slipway unsaved ${(await journal.read(issue)).facts.length} -->`;
    try {
      const own = (await client.comments(issue)).filter(({ user }) => user.login === identity.login);
      if (!own.some(({ body }) => body.endsWith(marker)))
        await client.comment(issue, `${unsavedComment(detail)}\n\n${marker}`);
      this.#told.add(issue);
    } catch (error) {
      warn(pass, error, 'Could not say that the journal is refused', { job: issue });
    }
  }
}
