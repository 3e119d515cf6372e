import type { MergeOptions } from '../../git/repository.ts';
import { withBothEntries } from '../../guards/changelog-merge.ts';
import { isProtected } from '../../guards/paths.ts';
import { isChangelog } from '../../guards/style/change-note.ts';
import { releasePlan } from '../../pipeline/graph/release.ts';
import type { Job } from '../../pipeline/ledger/job.ts';
import type { Pass } from '../context.ts';
import { atVersion, plannedVersion, versionAt } from './versions.ts';

// Conflicts that need no model: two releases from one version, and entries added at one place in a changelog.

/** The version that the job must go on to, if both it and the other side have released. */
export async function versionAfter(pass: Pass, job: Job, own: string, other: string, base: string) {
  if (releasePlan(job).version !== 'bump') return undefined;
  const [before, ...now] = await Promise.all([base, own, other].map((commit) => versionAt(pass, commit)));
  return before && !now.includes(before) ? plannedVersion(pass, job, other) : undefined;
}

/**
 * Git follows renames, and so would carry the job's edit into a file that the other side has moved to a protected
 * path. That file stays as the other side has it, and counts as a conflict.
 */
export async function mergeProtecting({ mirror }: Pass, sides: MergeOptions, own: 'ours' | 'theirs') {
  const { tree, conflicts } = await mirror.merge(sides);
  const other = own === 'ours' ? sides.theirs : sides.ours;
  const altered = (await mirror.changedPaths(other, tree)).filter(isProtected);
  const base = altered.length > 0 && (sides.base ?? (await mirror.mergeBase(sides.ours, sides.theirs)));
  if (!base) return { tree, conflicts };
  const edited = new Set(await mirror.changedPaths(base, sides[own]));
  const carried = altered.filter((path) => !edited.has(path));
  if (carried.length === 0) return { tree, conflicts };
  return { tree: await mirror.restore(tree, other, carried), conflicts: [...new Set([...conflicts, ...carried])] };
}

/** A merge with those conflicts settled. `own` is the side that holds the job's newer work. */
export async function mergeSettling(
  pass: Pass,
  job: Job,
  given: MergeOptions,
  own: 'ours' | 'theirs',
  version?: string,
) {
  const { mirror } = pass;
  const sides = { ...given };
  // With every side at the new version, no line that states it can conflict.
  if (version) {
    for (const side of ['ours', 'theirs', 'base'] as const) {
      const commit = given[side];
      if (commit) sides[side] = await atVersion(pass, job, commit, version, side === own ? given.base : commit);
    }
  }
  const { tree, conflicts } = await mergeProtecting(pass, sides, own);
  if (!conflicts.some(isChangelog)) return { tree, conflicts };

  const ownFirst = own === 'ours' ? sides : { ...sides, ours: sides.theirs, theirs: sides.ours };
  const marked = await mirror.merge({ ...ownFirst, showsBase: true });
  const base = sides.base ?? (await mirror.mergeBase(sides.ours, sides.theirs));
  const settled = new Map<string, Buffer>();
  for (const path of conflicts.filter(isChangelog)) {
    const read = async (at?: string) => (at && (await mirror.read(at, path))?.toString('latin1')) ?? '';
    const text = await read(marked.tree);
    const merged = withBothEntries(text, await read(base), [await read(sides.ours), await read(sides.theirs)]);
    // A conflict that left no marker, such as an edit to a deleted file, is not of this kind.
    if (merged && merged !== text) settled.set(path, Buffer.from(merged, 'latin1'));
  }
  return { tree: await mirror.edit(tree, settled), conflicts: conflicts.filter((path) => !settled.has(path)) };
}
