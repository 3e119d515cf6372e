import { checksOn } from '../graph/checks.ts';
import type { Subject } from '../graph/task.ts';
import type { Job } from './job.ts';
import { landedContracts, type Ledger } from './ledger.ts';

/** The PR's head, as the place where new work begins. */
export function headOf(ledger: Ledger): Subject {
  const { commit, code } = ledger.head;
  const after = landedContracts(ledger).map(({ sprint }) => sprint);
  return { commit, code, base: commit, baseCode: code, since: commit, after, conflicted: [], seq: ledger.seq };
}

/** The PR's head, as everything that the job has changed. */
export const wholeDiff = (ledger: Ledger): Subject => ({ ...headOf(ledger), since: ledger.base });

export const headChecks = (job: Job) => checksOn(job, job.ledger.head.code, headOf(job.ledger).after);
