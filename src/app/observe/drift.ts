import { record } from '../../pipeline/job.ts';
import { stateOf } from '../../pipeline/ledger.ts';
import { releasePlan } from '../../pipeline/release.ts';
import type { Case } from '../docket.ts';
import type { Pass } from '../site.ts';
import { versionAt } from '../workshop/versions.ts';

/** Compares the PR's head with the default branch, whenever either has moved. */
export async function observeDrift(pass: Pass, job: Case): Promise<void> {
  const { mirror, trunk } = pass;
  const { ledger } = job;
  const head = ledger.head.commit;
  const pair = `${trunk} ${head}`;
  if (job.compared === pair || ledger.route === 'eval' || (trunk === ledger.base && !ledger.drift)) return;

  const shared = await mirror.mergeBase(head, trunk);
  if (shared && shared !== ledger.base) record(job, { type: 'caught-up', commit: shared });
  if (shared && shared !== trunk) {
    const { conflicts } = await mirror.merge({ ours: head, theirs: trunk });

    const hasBumped = releasePlan(job).version !== 'keep' && stateOf(ledger, 'docs').landed !== undefined;
    const released = hasBumped && (await versionAt(pass, shared)) !== (await versionAt(pass, trunk));
    const urgent = conflicts.length > 0 || released;
    const { drift } = ledger;
    const isKnown = drift?.commit === trunk && drift.urgent === urgent && (drift.released ?? false) === released;
    if (!isKnown) record(job, { type: 'drifted', commit: trunk, urgent, released });
  } else if (shared && ledger.drift) {
    record(job, { type: 'caught-up', commit: shared });
  }
  job.compared = pair;
}
