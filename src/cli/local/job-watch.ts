import { once } from 'node:events';
import { git } from '../../git/git.ts';
import { Repository } from '../../git/repository.ts';
import { readJobs, readStatus } from '../../journal/jobs.ts';
import type { StandInState } from '../../local/state/state.ts';
import { fold } from '../../pipeline/fold/fold.ts';
import type { Ledger } from '../../pipeline/ledger/ledger.ts';
import { Fact } from '../../schema/fact.ts';
import { JOURNAL_REF } from '../../schema/names.ts';
import type { Status } from '../../schema/status.ts';
import type { LocalStack } from '../local-stack.ts';

export interface JobSnapshot {
  facts: Fact[];
  ledger: Ledger;
  status?: Status;
  /** How many pushes the stand-in had taken by then. */
  pushes: number;
}

/** One job, read from the hosted repository's journal. */
export class JobWatch {
  readonly #repository: Repository;
  readonly #issue: number;
  readonly #events: StandInState['events'];
  #pushes = 0;

  constructor({ gitDir, standIn }: LocalStack, issue: number) {
    this.#repository = new Repository(gitDir);
    this.#issue = issue;
    this.#events = standIn.events.on('exchange', ({ route }) => {
      if (route === 'git push') this.#pushes += 1;
    });
  }

  async look(): Promise<JobSnapshot> {
    const pushes = this.#pushes;
    const found = await git(['rev-parse', '-q', '--verify', JOURNAL_REF], { cwd: this.#repository.dir, allow: [1] });
    const tip = found.text();
    const [job] = tip ? await readJobs(this.#repository, tip, this.#issue) : [];
    const facts = (job?.facts ?? []).map((fact) => Fact.parse(fact));
    const status = job && (await readStatus(this.#repository, tip, this.#issue));
    return { facts, ledger: fold(this.#issue, facts), status, pushes };
  }

  /** The first later snapshot that `wanted` accepts. */
  async after(last: JobSnapshot, signal: AbortSignal, wanted?: (seen: JobSnapshot) => boolean): Promise<JobSnapshot> {
    for (let seen = last; ;) {
      signal.throwIfAborted();
      while (seen.pushes === this.#pushes) await once(this.#events, 'exchange', { signal });
      seen = await this.look();
      if (!wanted || wanted(seen)) return seen;
    }
  }

  close(): void {
    this.#repository.objects.release();
  }
}
