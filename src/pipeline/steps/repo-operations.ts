import type { Evidence, EvidenceOf } from '../../schema/evidence.ts';
import type { Finding } from '../../schema/finding.ts';
import type { Candidate, Work } from '../../schema/work.ts';
import type { Inspection, Task } from '../graph/task.ts';
import type { Job } from '../ledger/job.ts';

export interface Head {
  commit: string;
  code: string;
}

type Details<E> = E extends unknown ? Omit<E, keyof EvidenceOf<'doctor'>> & Pick<E & Evidence, 'proof'> : never;

/** What an inspection found. The kernel gives the verdict. */
export type Inspected = Details<EvidenceOf<Inspection['kind']>> & { findings: Finding[] };

/** What the kernel needs done in git, or looked up. The App provides the real one; the simulation its own. */
export interface RepoOperations {
  /** One candidate from the commits that a round's producers left. Conflicts stay in it, marked. */
  join(job: Job, task: Task, round: Work, parts: string[]): Promise<Candidate>;
  /** The task's commit of the default branch, merged onto the head. */
  seed(job: Job, task: Task): Promise<Candidate>;
  /** The task's candidate, merged onto the head. */
  rebase(job: Job, task: Task): Promise<Candidate>;
  /** One commit per task on top of the head, leaving out any that conflicts. */
  stack(job: Job, tasks: Task[]): Promise<Head & { tasks: Task[] }>;
  /** The head with the pending records written, or with all of the job's records removed. */
  writeRecords(job: Job): Promise<Head>;
  removeRecords(job: Job): Promise<Head>;
  /** The same commits without their skip markers. */
  removeMarkers(job: Job): Promise<Head>;
  /** `pending` is asked again on the next pass. `stuck` needs a person. */
  inspect(job: Job, task: Task, proof: Inspection): Promise<Inspected | 'pending' | { stuck: string }>;
}
