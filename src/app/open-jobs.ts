import type { History, Journal } from '../journal/journal.ts';
import { fold } from '../pipeline/fold/fold.ts';
import type { MutableJob } from '../pipeline/ledger/job.ts';
import type { AdvanceResult } from '../pipeline/steps/advance.ts';
import type { Config } from '../schema/config.ts';
import { Fact } from '../schema/fact.ts';

/** A job as the App holds it between passes. */
export interface LoadedJob extends MutableJob {
  history: History;
  /** Folded in this pass from facts that this process did not just write, so nothing remembered about it holds. */
  isFresh: boolean;
  /** Its last decision, which stands until the ledger or the configuration changes. */
  advanced?: AdvanceResult & { seq: number; config: Config };
  /** The default branch and head that were last compared. */
  compared?: string;
  /** The workflows that were last searched for secrets. */
  scanned?: string;
  /** When git first showed it merged, while the API did not. */
  lookedMergedAt?: string;
}

/** The jobs of one repository that are open, or that something has just happened to. Finished jobs stay on disk. */
export class OpenJobs {
  readonly #journal: Journal;
  readonly #jobs = new Map<number, LoadedJob>();
  #moment?: Pick<MutableJob, 'config' | 'now'>;
  /** Jobs written by a newer release. They are left untouched. */
  readonly unreadable = new Set<number>();

  constructor(journal: Journal) {
    this.#journal = journal;
  }

  async begin(moment: Pick<MutableJob, 'config' | 'now'>): Promise<void> {
    this.#moment = moment;
    this.unreadable.clear();
    const open = new Set(await this.#journal.openIssues());
    for (const [issue, job] of this.#jobs) if (!open.has(issue) || job.unsaved.length > 0) this.#jobs.delete(issue);
    for (const issue of open) await this.open(issue);
  }

  get all(): LoadedJob[] {
    return [...this.#jobs.values()];
  }

  loaded(issue: number): LoadedJob | undefined {
    return this.#jobs.get(issue);
  }

  /** The job of an issue, which is empty if the journal has nothing on it. */
  async open(issue: number): Promise<LoadedJob | undefined> {
    if (!this.#moment) throw new Error('Jobs are read only during a pass.');
    const history = await this.#journal.read(issue);
    const known = this.#jobs.get(issue);
    if (known && (known.history === history || known.unsaved.length > 0)) return Object.assign(known, this.#moment);

    const facts = history.facts.flatMap((fact) => Fact.safeParse(fact).data ?? []);
    if (history.integrity === 'newer' || (history.integrity === 'intact' && facts.length < history.facts.length)) {
      this.#jobs.delete(issue);
      this.unreadable.add(issue);
      return undefined;
    }
    const job = { ...this.#moment, ledger: fold(issue, facts), unsaved: [], history, isFresh: true };
    this.#jobs.set(issue, job);
    return job;
  }

  /** Forgets whatever this pass has done to a job. */
  drop({ ledger }: MutableJob): void {
    this.#jobs.delete(ledger.issue);
  }

  async markSaved(job: LoadedJob): Promise<void> {
    job.unsaved = [];
    job.history = await this.#journal.read(job.ledger.issue);
  }
}
