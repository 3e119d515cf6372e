import { releasePlan } from '../../pipeline/graph/release.ts';
import { record } from '../../pipeline/ledger/job.ts';
import { routeOf, stateOf } from '../../pipeline/ledger/ledger.ts';
import type { Pass } from '../context.ts';
import type { LoadedJob } from '../open-jobs.ts';
import { mergeProtecting } from '../operations/settle.ts';
import { versionAt } from '../operations/versions.ts';

/** Compares the PR's head with the default branch, whenever either has moved. */
export async function observeDrift(pass: Pass, job: LoadedJob): Promise<void> {
  const { mirror, defaultHead } = pass;
  const { ledger } = job;
  const head = ledger.head.commit;
  const pair = `${defaultHead} ${head}`;
  if (job.compared === pair || !routeOf(ledger)?.hasBranch || (defaultHead === ledger.base && !ledger.drift)) return;

  const shared = await mirror.mergeBase(head, defaultHead);
  if (shared && shared !== ledger.base) record(job, { type: 'caught-up', commit: shared });
  if (shared && shared !== defaultHead) {
    const { conflicts } = await mergeProtecting(pass, { ours: head, theirs: defaultHead }, 'ours');

    const hasBumped = releasePlan(job).version !== 'keep' && stateOf(ledger, 'docs').landed !== undefined;
    const released = hasBumped && (await versionAt(pass, shared)) !== (await versionAt(pass, defaultHead));
    const urgent = conflicts.length > 0 || released;
    const { drift } = ledger;
    const isKnown = drift?.commit === defaultHead && drift.urgent === urgent && (drift.released ?? false) === released;
    if (!isKnown) record(job, { type: 'drifted', commit: defaultHead, urgent, released });
  } else if (shared && ledger.drift) {
    record(job, { type: 'caught-up', commit: shared });
  }
  job.compared = pair;
}
