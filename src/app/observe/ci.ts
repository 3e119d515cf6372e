import { record, type Draft } from '../../pipeline/job.ts';
import { ciKey } from '../../pipeline/tasks/ship.ts';
import { isInDoubt } from '../../pipeline/waits.ts';
import type { Pass } from '../site.ts';
import { hasCiFailed } from '../workshop/ci.ts';

function greenCi(job: Draft) {
  const evidence = job.ledger.evidence.get(ciKey(job));
  return evidence?.verdict === 'PASS' && !job.ledger.end && !isInDoubt(job.ledger) ? evidence : undefined;
}

/** CI can fail on a head that it has passed: a late check, a re-run, or one that skips drafts. */
export async function observeCi(pass: Pass, job: Draft, mergedAt?: string): Promise<void> {
  if (greenCi(job) && (await hasCiFailed(pass, job.ledger.head.commit, mergedAt))) record(job, { type: 'ci-changed' });
}

/** CI runs again on a new commit, even if the code is the same. */
export function observeNewHead(job: Draft): void {
  const green = greenCi(job);
  const hasCi = green?.rows?.some(({ status }) => status === 'pass');
  if (hasCi && green?.commit !== job.ledger.head.commit) record(job, { type: 'ci-changed' });
}
