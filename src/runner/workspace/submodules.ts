import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { GitError } from '../../git/git.ts';
import { submodulesOf, type Submodule } from '../../git/submodules.ts';
import { Halt } from '../result/halt.ts';
import { remove } from './cache.ts';
import type { Store } from './store.ts';
import { remoteFor } from './submodule-url.ts';
import { isRealFolder, Worktree } from './worktree.ts';

const ADVICE =
  'Correct its `url` in `.gitmodules` on the default branch or, if the project runs without it, add `update = none` there. ' +
  "For a private one on this host, give the workflow's `github-token` input a token that can read both repositories.";

/** Checks out the submodules of a tree that is in place, at any depth. */
export async function checkOutSubmodules(root: Worktree, tree: string, defaultBranch: string | undefined) {
  const { store } = root;
  const { remote: own, env } = store.source;

  async function checkOut(parent: Worktree, submodule: Submodule, prefix: string): Promise<Worktree | undefined> {
    const { path, url, commit, update } = submodule;
    if (update === 'none') return undefined;
    const unreachable = (cause: string) =>
      new Halt('environment', `The submodule ${prefix}${path} (${url}) cannot be checked out. ${ADVICE}\n\n${cause}`);
    const dir = join(parent.dir, path);
    // Where names differ only in case, a symlink may have taken the folder's place.
    if (!(await isRealFolder(dir))) throw unreachable('Its path is not a folder.');
    const remote = remoteFor(url, parent.store.source.remote.url, own, env);
    if (!remote)
      throw unreachable("Only https, http and git URLs are followed, and SSH ones of the repository's host.");

    const worktree = new Worktree(await store.separate(['submodule', remote.url], remote), dir);
    try {
      await worktree.store.fetchCommits([commit]);
      await worktree.fill(commit, commit);
    } catch (error) {
      throw error instanceof GitError ? unreachable(error.stderr) : error;
    }
    worktree.view = { head: commit, shallow: [commit], borrowed: [worktree.store.mirror] };
    for (const nested of await submodulesIn(worktree.store, commit))
      worktree.submodules.push({ ...nested, worktree: await checkOut(worktree, nested, `${prefix}${path}/`) });
    return worktree;
  }

  /** A job takes the default branch in only late, so a correction made there has to be looked for. */
  async function corrected(submodule: Submodule, error: unknown) {
    if (!(error instanceof Halt) || !defaultBranch) throw error;
    const newest = await submodulesIn(store, await store.fetchBranch(defaultBranch));
    const { url, update } = newest.find(({ path }) => path === submodule.path) ?? submodule;
    if (url === submodule.url && update === submodule.update) throw error;
    const dir = join(root.dir, submodule.path);
    if (!(await isRealFolder(dir))) throw error;
    await remove(dir);
    await mkdir(dir);
    const entry = { ...submodule, url, update };
    return { ...entry, worktree: await checkOut(root, entry, '') };
  }

  for (const submodule of await submodulesIn(store, tree)) {
    root.submodules.push(
      await checkOut(root, submodule, '').then(
        (worktree) => ({ ...submodule, worktree }),
        (error: unknown) => corrected(submodule, error),
      ),
    );
  }
}

const submodulesIn = (store: Store, tree: string) =>
  submodulesOf((args) => store.git(args), tree).catch((error: unknown) => {
    throw error instanceof GitError ? new Halt('environment', `\`.gitmodules\` is invalid.\n\n${error.stderr}`) : error;
  });
