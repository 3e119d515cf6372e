import { copyFile, mkdir, realpath, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Submodule } from '../../git/submodules.ts';
import { IDENTITY } from '../../schema/names.ts';
import { CLUTTER, PLACEHOLDERS } from './clutter.ts';
import { refuseCaseCollisions } from './letter-case.ts';
import { fetchLfs, LFS_FILTER, type Lfs } from './lfs.ts';
import { fromListing, lines, toListing } from './listing.ts';
import type { Store } from './store.ts';

/** What commands find in `.git`. */
interface View {
  /** A commit, or `ref: ` and a branch. */
  head: string;
  /** Folders with the `objects` that it reads. */
  borrowed: string[];
  /** Objects by the name of their ref, in a listing's encoding. */
  refs?: Record<string, string>;
  shallow?: string[];
  config?: Record<string, string>;
}

const CONFIG = {
  'core.repositoryformatversion': '0',
  'core.bare': 'false',
  'user.name': IDENTITY.name,
  'user.email': IDENTITY.email,
  // Git then starts nothing on a submodule's own `.git`, which an agent can write.
  'diff.ignoreSubmodules': 'dirty',
  'gc.auto': '0',
};

/** The files of one repository: the project, or a submodule. Slipway's git works on them from outside, and never reads their `.git`. */
export class Worktree {
  readonly store: Store;
  readonly dir: string;
  /** One that is left out has no worktree. */
  readonly submodules: (Submodule & { worktree: Worktree | undefined })[] = [];
  view: View = { head: '', borrowed: [] };
  lfs: Lfs;
  readonly #index: string;
  #tree = '';

  constructor(store: Store, dir: string, index = join(store.dir, 'index')) {
    this.store = store;
    this.dir = dir;
    this.#index = index;
  }

  /** The folders outside it that git needs to read. */
  get readable(): string[] {
    return [...this.#borrowed, ...this.submodules.flatMap(({ worktree }) => worktree?.readable ?? [])];
  }

  get #borrowed() {
    return [...this.view.borrowed, ...(this.lfs ? [this.lfs.mirror] : [])];
  }

  async fill(commit: string, tree: string) {
    this.lfs = await fetchLfs(this.store, commit);
    this.#tree = tree;
    await this.#write();
    if (process.platform === 'darwin') refuseCaseCollisions(this, await this.trackedFiles());
  }

  /** Fills the folder again as it was at first, submodules included. It must be empty. */
  async refill() {
    await rm(this.#index, { force: true });
    await this.#write();
    for (const { worktree } of this.submodules) {
      if (worktree && (await isRealFolder(worktree.dir))) await worktree.refill();
    }
  }

  #write() {
    return this.git(['-c', 'checkout.workers=0', 'read-tree', '--reset', '-u', this.#tree]);
  }

  /**
   * Git on the files here, or in another folder, with the index of the checkout or a copy of it.
   * It writes LFS files as their content, and reads them as they are.
   */
  git(
    args: string[],
    { input, index = this.#index, dir = this.dir }: { input?: Buffer; index?: string; dir?: string } = {},
  ) {
    const writesFiles = args.includes('checkout-index') || args.includes('read-tree');
    const flags = ['-c', 'core.ignoreCase=false', ...((writesFiles && this.lfs?.flags) || [])];
    return this.store.git([...flags, ...args], { cwd: dir, input, env: { GIT_WORK_TREE: dir, GIT_INDEX_FILE: index } });
  }

  /** Puts files in a copy of the index. Mode 0 takes one out. */
  async stage(index: string, files: { path: string; mode: string; id: string }[]) {
    const input = toListing(files.map(({ mode, id, path }) => `${mode} ${id}\t${path}`));
    if (files.length > 0) await this.git(['update-index', '-z', '--index-info'], { index, input });
  }

  async trackedFiles() {
    return fromListing(await this.git(['ls-files', '-z']));
  }

  async copyIndex(copy = `${this.#index}.copy`) {
    await copyFile(this.#index, copy);
    // Git trusts an unchanged timestamp only on files older than the index, so a copy must not look newer.
    const { atime, mtime } = await stat(this.#index);
    await utimes(copy, atime, mtime);
    return copy;
  }

  /** Replaces `.git`, so that nothing a command put there is run by an agent program's own git. */
  async renewGit() {
    const { head, refs = {}, shallow = [] } = this.view;
    const dotGit = join(this.dir, '.git');
    await rm(dotGit, { recursive: true, force: true });
    await mkdir(join(dotGit, 'refs/heads'), { recursive: true });
    const files = {
      HEAD: `${head}\n`,
      config: formatConfig(this.#config),
      'packed-refs': Buffer.from(lines(Object.entries(refs).map(([ref, id]) => `${id} ${ref}`)), 'latin1'),
      shallow: lines(shallow),
      'objects/info/alternates': lines(this.#borrowed.map((folder) => join(folder, 'objects'))),
      'info/exclude': lines([...CLUTTER, ...PLACEHOLDERS]),
    };
    for (const [path, content] of Object.entries(files).filter(([, { length }]) => length > 0)) {
      await mkdir(dirname(join(dotGit, path)), { recursive: true });
      await writeFile(join(dotGit, path), content);
    }
    await this.copyIndex(join(dotGit, 'index'));
    for (const { worktree } of this.submodules) {
      if (worktree && (await isRealFolder(worktree.dir))) await worktree.renewGit();
    }
  }

  /** Holds all that `git submodule init` and `git lfs install` would add, since an agent's sandbox may not let them write it. */
  get #config(): Record<string, string> {
    const submodules = this.submodules.flatMap(({ name, url, worktree }) =>
      Object.entries({ url, active: 'true', ignore: 'dirty', update: worktree ? 'checkout' : 'none' }).map(
        ([key, value]) => [`submodule.${name}.${key}`, value] as const,
      ),
    );
    const lfs = this.lfs && {
      ...LFS_FILTER,
      'filter.lfs.clean': 'git-lfs clean -- %f',
      'filter.lfs.smudge': 'git-lfs smudge -- %f',
      'lfs.repositoryformatversion': '0',
    };
    return { ...CONFIG, ...this.view.config, ...Object.fromEntries(submodules), ...lfs };
  }
}

/** A command may have put a symlink on the way, which Slipway must not follow. */
export const isRealFolder = async (dir: string) => (await realpath(`${dir}/`).catch(() => undefined)) === dir;

function formatConfig(settings: Record<string, string>) {
  const quoted = (text: string) => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  return lines(
    Object.entries(settings).map(([name, value]) => {
      const [section, ...middle] = name.split('.');
      const key = middle.pop();
      return `[${section}${middle.length > 0 ? ` ${quoted(middle.join('.'))}` : ''}]\n\t${key} = ${quoted(value)}`;
    }),
  );
}
