import type { Pull } from '../../github/pulls.ts';
import { holdsFor } from '../../pipeline/ledger/waits.ts';
import type { Effect } from '../../pipeline/output/effects.ts';
import type { AdvanceResult } from '../../pipeline/steps/advance.ts';
import { progressOf } from '../../pipeline/steps/progress.ts';
import type { ViewContext } from '../../views/context.ts';
import type { Pass } from '../context.ts';
import { branchRefOf } from '../observe/branch.ts';
import type { LoadedJob } from '../open-jobs.ts';
import { pendingEffectsOf } from './pending-effects.ts';
import { Publisher, type LoopHandle } from './publisher.ts';

/** What GitHub will be told about a job, once its facts are in the journal. */
export interface Publication {
  context: ViewContext;
  pendingEffects: Map<string, Effect>;
}

/** A job stays open, and so is loaded in every pass, until nothing more is owed to it or by it. */
export const staysOpen = ({ context: { ledger, progress }, pendingEffects }: Publication) =>
  (ledger.start !== undefined && !ledger.end) ||
  ledger.open.size + pendingEffects.size + progress.steps.length + holdsFor(ledger, 'journal').length > 0;

/** The publishers of one repository's open jobs. */
export class Outbox {
  readonly #loop: LoopHandle;
  readonly #publishers = new Map<number, Publisher>();

  constructor(loop: LoopHandle) {
    this.#loop = loop;
  }

  /** Before the push: works out what the job owes, and records the intent to do it. */
  plan(pass: Pass, job: LoadedJob, advanced: AdvanceResult): Publication {
    const { ledger, config, now, unsaved } = job;
    const progress = unsaved.some(({ type }) => type === 'ordered') ? progressOf(job) : advanced.progress;
    const context = { ledger, config, now, progress: progress, repoUrl: pass.client.info.url };
    const pendingEffects = pendingEffectsOf(pass, context);
    const publisher = this.#publishers.get(ledger.issue) ?? new Publisher(ledger.issue, this.#loop);
    this.#publishers.set(ledger.issue, publisher);
    if (job.isFresh) publisher.forget();
    publisher.leaseEffects(pass, job, pendingEffects);
    // CI is looked for only once the head is on GitHub.
    if (advanced.watching && unsaved.some(({ type }) => type === 'moved')) this.#loop.wakeAt(Date.now());
    return { context, pendingEffects };
  }

  /** After the push. `pull` is the pull request as this pass saw it, if it did. */
  publish(pass: Pass, job: LoadedJob, plan: Publication, pull: Pull | undefined): void {
    const publisher = staysOpen(plan) ? this.#publishers.get(job.ledger.issue) : undefined;
    if (pull) publisher?.dashboard.saw(pull);
    publisher?.publish(pass, plan.context, plan.pendingEffects, pass.refs.get(branchRefOf(job)));
  }

  /** Lets go of every job that is no longer open, whichever process closed it. */
  prune({ openJobs }: Pass): void {
    for (const [issue, publisher] of this.#publishers) {
      if (!openJobs.loaded(issue) && publisher.isIdle) this.#publishers.delete(issue);
    }
  }

  async idle(): Promise<void> {
    await Promise.all([...this.#publishers.values()].map((publisher) => publisher.idle()));
  }
}
