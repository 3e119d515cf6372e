import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { SUBMODULE } from '../../schema/change.ts';
import { remove } from './cache.ts';
import { CLUTTER } from './clutter.ts';
import { fromListing, onDisk, statOf, toListing } from './listing.ts';
import type { Worktree } from './worktree.ts';

/**
 * The tracked files that are not as the checkout wrote them. Git's own answer is only a start: under `.gitattributes`,
 * a file need not convert back to the blob that it came from.
 */
export async function touchedFiles(worktree: Worktree) {
  const raw = (await worktree.git(['diff-files', '-z', '--ignore-submodules=dirty'])).bytes.toString('latin1');
  const rows = [...raw.matchAll(/:(\d+) (\d+) \w+ \w+ (\w)\0([^\0]+)\0/g)]
    .filter(([, was]) => was !== SUBMODULE)
    .map(([, was, now, status, path = '']) => ({
      path,
      isGone: status === 'D' || now === SUBMODULE,
      isAlike: was === now,
    }));
  const pathsOf = (some: typeof rows) => some.map(({ path }) => path);
  const same = await sameAsCheckedOut(worktree, pathsOf(rows.filter(({ isAlike }) => isAlike)));
  return {
    modified: pathsOf(rows.filter(({ path, isGone }) => !isGone && !same.has(path))),
    deleted: pathsOf(rows.filter(({ isGone }) => isGone)),
  };
}

/** The files that are neither tracked, ignored nor clutter by name. */
export async function newFiles(worktree: Worktree, excluded: string[] = []) {
  const excludes = [...CLUTTER, ...excluded].map((pattern) => `--exclude=${pattern}`);
  return fromListing(await worktree.git(['ls-files', '-z', '--others', '--exclude-standard', ...excludes]));
}

/** Checks the files out again, elsewhere, and compares bytes. */
async function sameAsCheckedOut(worktree: Worktree, paths: string[]) {
  const same = new Set<string>();
  if (paths.length === 0) return same;
  const fresh = { dir: await mkdtemp(join(worktree.store.dir, 'fresh-')) };
  try {
    await worktree.git(['checkout-index', '-z', '--stdin'], { ...fresh, input: toListing(paths) });
    for (const path of paths) {
      const [ours, theirs] = [statOf(fresh, path), statOf(worktree, path)];
      if (!ours?.isFile() || !theirs?.isFile() || ours.size !== theirs.size) continue;
      if ((await digestOf(onDisk(fresh, path))) === (await digestOf(onDisk(worktree, path)))) same.add(path);
    }
  } finally {
    await remove(fresh.dir);
  }
  return same;
}

async function digestOf(file: Buffer) {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(file)) hash.update(chunk as Buffer);
  return hash.digest('hex');
}
