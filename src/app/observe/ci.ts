import { record, type MutableJob } from '../../pipeline/ledger/job.ts';
import { isInDoubt } from '../../pipeline/ledger/waits.ts';
import { ciOf } from '../../pipeline/tasks/ship.ts';
import type { Pass } from '../context.ts';
import { hasCiFailed } from '../operations/ci.ts';

function greenCi(job: MutableJob) {
  const evidence = ciOf(job);
  return evidence?.verdict === 'PASS' && !job.ledger.end && !isInDoubt(job.ledger) ? evidence : undefined;
}

/** CI can fail on a head that it has passed: a late check, a re-run, or one that skips drafts. */
export async function observeCi(pass: Pass, job: MutableJob, mergedAt?: string): Promise<void> {
  if (greenCi(job) && (await hasCiFailed(pass, job, mergedAt))) record(job, { type: 'ci-changed' });
}

/** CI runs again on a new commit, even if the code is the same. */
export function observeNewHead(job: MutableJob): void {
  const green = greenCi(job);
  const hasCi = green?.rows?.some(({ status, setAside }) => status === 'pass' || setAside);
  if (hasCi && green?.commit !== job.ledger.head.commit) record(job, { type: 'ci-changed' });
}
