// A Mac's disk takes names that differ only in case for one name. Git and GitHub do not.
import { posix } from 'node:path';
import { Unequipped } from '../result/halt.ts';
import { decoded, statOf } from './listing.ts';

type Folder = { dir: string };

const folded = (path: string) => decoded(path).toLowerCase();

function isOneFile(folder: Folder, a: string, b: string) {
  const inode = statOf(folder, a)?.ino;
  return inode !== undefined && inode === statOf(folder, b)?.ino;
}

/** The pairs of a tracked path and another spelling of it that are one file on disk. */
function twins(folder: Folder, tracked: string[], others: string[]) {
  const spellings = new Map(others.map((path) => [folded(path), path]));
  return tracked.flatMap((path) => {
    const other = spellings.get(folded(path));
    return other && other !== path && isOneFile(folder, path, other) ? [{ path, other }] : [];
  });
}

/** One of two such files would always look edited. */
export function refuseCaseCollisions(folder: Folder, tracked: string[]) {
  const [pair] = twins(folder, tracked, tracked);
  if (!pair) return;
  throw new Unequipped(
    `${decoded(pair.path)} and ${decoded(pair.other)} are one file on the runner's disk, which ignores case. Rename one, or use a Linux runner.`,
  );
}

/** Sorts out the untracked files that are tracked under another spelling. A `renamed` path is gone; an `unchanged` one is not new. */
export function respellings(folder: Folder, tracked: string[], untracked: string[]) {
  const pairs = twins(folder, tracked, untracked);
  // Where the commit has both `Docs/a` and `docs/b`, the disk has one folder, and nobody renamed anything.
  const isUnchanged = ({ path, other }: (typeof pairs)[number]) => {
    const [was, now] = [path.split('/'), other.split('/')];
    const differing = posix.join(...now.slice(0, now.findIndex((name, depth) => name !== was[depth]) + 1));
    return tracked.some((each) => each.startsWith(`${differing}/`));
  };
  return {
    renamed: pairs.filter((pair) => !isUnchanged(pair)).map(({ path }) => path),
    unchanged: pairs.filter(isUnchanged).map(({ other }) => other),
  };
}
