import { isUtf8 } from 'node:buffer';
import { mentionsToSet, withVersion } from '../../guards/set-version.ts';
import { nextVersion, UNSET, versionOf } from '../../guards/version.ts';
import { releasePlan } from '../../pipeline/graph/release.ts';
import type { Job } from '../../pipeline/ledger/job.ts';
import { SYMLINK } from '../../schema/change.ts';
import type { Pass } from '../context.ts';

/** Tags, and those that draft releases have spoken for. */
export async function takenTags({ mirror, remote, client }: Pass): Promise<string[]> {
  const [tags, releases] = await Promise.all([mirror.tags(remote), client.releases()]);
  return [...tags, ...releases.map(({ tag }) => tag)];
}

export const versionAt = async ({ mirror }: Pass, commit: string) => versionOf(await mirror.snapshot(commit));

/** The version that follows `from`. A new product starts from nothing, unless a contract names the one that it has. */
export async function plannedVersion(pass: Pass, job: Job, from = job.ledger.base): Promise<string | undefined> {
  const { plan, head } = job.ledger;
  if (!plan || releasePlan(job).version === 'keep') return undefined;
  const [current, tags] = await Promise.all([versionAt(pass, from), takenTags(pass)]);
  const next = nextVersion(current, plan.bump, tags);
  if (current ?? next) return next;

  const written = await versionAt(pass, head.commit);
  const isPromised = written && written !== UNSET && JSON.stringify(plan.sprints).includes(written);
  return isPromised ? written : nextVersion(UNSET, plan.bump, tags);
}

/** The tree of `commit` with the project at `version`. What it has added since `since` names that release too. */
export async function atVersion({ mirror }: Pass, { ledger }: Job, commit: string, version: string, since = commit) {
  const work = {
    before: await mirror.snapshot(since),
    after: await mirror.snapshot(commit),
    changes: await mirror.changes(since, commit),
    pages: Object.values(ledger.plan?.pages ?? {}),
  };
  const mentions = await mentionsToSet(work, version);
  const edits = new Map<string, string>();
  for (const path of new Set(mentions.map(({ file }) => file))) {
    const bytes = work.after.files.get(path) === SYMLINK ? undefined : await mirror.read(commit, path);
    const own = mentions.filter(({ file }) => file === path);
    if (bytes && isUtf8(bytes)) edits.set(path, withVersion(bytes.toString(), own, version));
  }
  return edits.size > 0 ? mirror.edit(commit, edits) : commit;
}
