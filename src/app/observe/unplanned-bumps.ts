import { onlyBumpsVersion } from '../../guards/version-bump.ts';
import { releasePlan } from '../../pipeline/graph/release.ts';
import type { Job } from '../../pipeline/ledger/job.ts';
import type { Pass } from '../context.ts';
import { versionAt } from '../operations/versions.ts';

/** Files that only bump the version of a job that is no release. Dropping them saves paying an agent to undo them. */
export async function unplannedBumps(pass: Pass, job: Job, parent: string, work: string): Promise<string[]> {
  if (releasePlan(job).version !== 'keep') return [];
  if ((await versionAt(pass, work)) === (await versionAt(pass, job.ledger.base))) return [];
  const { mirror } = pass;
  const after = await mirror.snapshot(work);
  const bumps = await onlyBumpsVersion(await mirror.changes(parent, work), await mirror.snapshot(parent), after);
  return [...bumps].map(({ path }) => path);
}
