import { onlyBumpsVersion } from '../../guards/version-bump.ts';
import { versionOf } from '../../guards/version.ts';
import type { Job } from '../../pipeline/job.ts';
import { releasePlan } from '../../pipeline/release.ts';
import type { Pass } from '../site.ts';

/** Files that only bump the version of a job that is no release. Dropping them saves paying an agent to undo them. */
export async function unplannedBumps({ mirror }: Pass, job: Job, parent: string, work: string): Promise<string[]> {
  if (releasePlan(job).version !== 'keep') return [];
  const after = await mirror.snapshot(work);
  if ((await versionOf(after)) === (await versionOf(await mirror.snapshot(job.ledger.base)))) return [];
  const bumps = await onlyBumpsVersion(await mirror.changes(parent, work), await mirror.snapshot(parent), after);
  return [...bumps].map(({ path }) => path);
}
