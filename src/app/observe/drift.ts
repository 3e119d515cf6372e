import { versionOf } from '../../guards/version.ts';
import { record } from '../../pipeline/job.ts';
import { stateOf } from '../../pipeline/ledger.ts';
import { releasePlan } from '../../pipeline/release.ts';
import type { Case } from '../docket.ts';
import type { Pass } from '../site.ts';

/** Compares the PR's head with the default branch, whenever either has moved. */
export async function observeDrift({ mirror, trunk }: Pass, job: Case): Promise<void> {
  const { ledger } = job;
  const head = ledger.head.commit;
  const pair = `${trunk} ${head}`;
  if (job.compared === pair || ledger.route === 'eval' || (trunk === ledger.base && !ledger.drift)) return;

  const shared = await mirror.mergeBase(head, trunk);
  if (shared && shared !== ledger.base) record(job, { type: 'caught-up', commit: shared });
  if (shared && shared !== trunk) {
    const { conflicts } = await mirror.merge({ ours: head, theirs: trunk });
    const versionAt = async (commit: string) => versionOf(await mirror.snapshot(commit));
    const hasBumped = releasePlan(job).version !== 'keep' && stateOf(ledger, 'docs').landed !== undefined;
    const urgent = conflicts.length > 0 || (hasBumped && (await versionAt(shared)) !== (await versionAt(trunk)));
    const { drift } = ledger;
    if (drift?.commit !== trunk || drift.urgent !== urgent) record(job, { type: 'drifted', commit: trunk, urgent });
  } else if (shared && ledger.drift) {
    record(job, { type: 'caught-up', commit: shared });
  }
  job.compared = pair;
}
