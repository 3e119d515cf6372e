import { record, type Draft } from '../../pipeline/job.ts';
import { passed } from '../../pipeline/ledger.ts';
import { ciKey } from '../../pipeline/tasks/ship.ts';
import { isInDoubt } from '../../pipeline/waits.ts';
import type { Pass } from '../site.ts';
import { hasCiFailed } from '../workshop/ci.ts';

/** CI can fail on a head that it has passed: a late check, a re-run, or one that skips drafts. */
export async function observeCi(pass: Pass, job: Draft): Promise<void> {
  const { ledger } = job;
  if (ledger.end || isInDoubt(ledger) || !passed(ledger, ciKey(job))) return;
  if (await hasCiFailed(pass, ledger.head.commit)) record(job, { type: 'ci-failed' });
}
