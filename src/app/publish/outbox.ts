import type { Advanced } from '../../pipeline/advance.ts';
import type { Effect } from '../../pipeline/effects.ts';
import { outlook } from '../../pipeline/outlook.ts';
import { holdsFor } from '../../pipeline/waits.ts';
import type { Pull } from '../../github/pulls.ts';
import type { Scene } from '../../views/scene.ts';
import type { Case } from '../docket.ts';
import { branchRefOf } from '../observe/branch.ts';
import type { Pass } from '../site.ts';
import { agendaOf } from './agenda.ts';
import { Publisher, type Courier } from './publisher.ts';

/** What GitHub will be told about a job, once its facts are in the journal. */
export interface Plan {
  scene: Scene;
  agenda: Map<string, Effect>;
}

/** A job stays open, and so is loaded in every pass, until nothing more is owed to it or by it. */
export const isOpen = ({ scene: { ledger, outlook: view }, agenda }: Plan) =>
  (ledger.start !== undefined && !ledger.end) ||
  ledger.open.size + agenda.size + view.steps.length + holdsFor(ledger, 'journal').length > 0;

/** The publishers of one repository's open jobs. */
export class Outbox {
  readonly #courier: Courier;
  readonly #publishers = new Map<number, Publisher>();

  constructor(courier: Courier) {
    this.#courier = courier;
  }

  /** Before the push: works out what the job owes, and records the intent to do it. */
  plan(pass: Pass, job: Case, advanced: Advanced): Plan {
    const { ledger, config, now, unsaved } = job;
    const view = unsaved.some(({ type }) => type === 'ordered') ? outlook(job) : advanced.outlook;
    const scene = { ledger, config, now, outlook: view, repoUrl: pass.client.info.url };
    const agenda = agendaOf(pass, scene);
    const publisher = this.#publishers.get(ledger.issue) ?? new Publisher(ledger.issue, this.#courier);
    this.#publishers.set(ledger.issue, publisher);
    if (job.isFresh) publisher.forget();
    publisher.claim(pass, job, agenda);
    // CI is looked for only once the head is on GitHub.
    if (advanced.watching && unsaved.some(({ type }) => type === 'moved')) this.#courier.wakeAt(Date.now());
    return { scene, agenda };
  }

  /** After the push. `pull` is the pull request as this pass saw it, if it did. */
  publish(pass: Pass, job: Case, plan: Plan, pull: Pull | undefined): void {
    const publisher = isOpen(plan) ? this.#publishers.get(job.ledger.issue) : undefined;
    if (pull) publisher?.dashboard.saw(pull);
    publisher?.publish(pass, plan.scene, plan.agenda, pass.refs.get(branchRefOf(job)));
  }

  /** Lets go of every job that is no longer on the docket, whichever process closed it. */
  prune({ docket }: Pass): void {
    for (const [issue, publisher] of this.#publishers) {
      if (!docket.loaded(issue) && publisher.isIdle) this.#publishers.delete(issue);
    }
  }

  async idle(): Promise<void> {
    await Promise.all([...this.#publishers.values()].map((publisher) => publisher.idle()));
  }
}
