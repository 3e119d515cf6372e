import { copyFile, mkdir, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { RECORDS_ROOT } from '../../schema/names.ts';
import type { Order } from '../../schema/order.ts';
import { runTool } from '../tool.ts';
import { CLUTTER, PLACEHOLDERS } from './clutter.ts';
import { fromListing, pathIn, toListing } from './listing.ts';
import type { Store } from './store.ts';

const GIT_CONFIG = `[core]
	repositoryformatversion = 0
	bare = false
[user]
	name = Slipway
	email = slipway@localhost
[diff]
	ignoreSubmodules = all
[gc]
	auto = 0
`;

export type Checkout = Pick<Order, 'commit' | 'upstream'> & { base: string };

/** A checkout for commands and agents. Slipway's git works on it from outside, and never reads its `.git`. */
export class Workspace {
  readonly store: Store;
  readonly commit: string;
  readonly dir: string;
  /** The objects behind the workspace's `.git`: its files now and at `base`, and nothing else. Read-only to commands. */
  readonly history: string;
  readonly #index: string;
  #refs = { head: '', base: '' };
  #tree = '';

  private constructor(store: Store, root: string, commit: string) {
    this.store = store;
    this.commit = commit;
    this.dir = join(root, 'workspace');
    this.history = join(root, 'history');
    this.#index = join(root, 'index');
  }

  static async checkOut(store: Store, root: string, { commit, base }: Checkout) {
    await store.fetchCommits([commit, base]);
    const workspace = new Workspace(store, root, commit);
    await workspace.#fill(base);
    return workspace;
  }

  /** The commit's tree without the records. */
  get tree() {
    return this.#tree;
  }

  /** Git on the files here, or in another folder, with the index of the checkout or a copy of it. */
  git(
    args: string[],
    { input, index = this.#index, dir = this.dir }: { input?: Buffer; index?: string; dir?: string } = {},
  ) {
    return this.store.git(args, { cwd: dir, input, env: { GIT_WORK_TREE: dir, GIT_INDEX_FILE: index } });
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
    const dotGit = join(this.dir, '.git');
    await rm(dotGit, { recursive: true, force: true });
    const files = {
      HEAD: 'ref: refs/heads/work\n',
      config: GIT_CONFIG,
      'refs/heads/work': `${this.#refs.head}\n`,
      'refs/tags/base': `${this.#refs.base}\n`,
      'objects/info/alternates': `${this.history}\n`,
      'info/exclude': `${[...CLUTTER, ...PLACEHOLDERS].join('\n')}\n`,
    };
    for (const [path, content] of Object.entries(files)) {
      await mkdir(join(dotGit, path, '..'), { recursive: true });
      await writeFile(join(dotGit, path), content);
    }
    await this.copyIndex(join(dotGit, 'index'));
  }

  /** Git gives up on a file that it may not read, and passes over such a folder. */
  async unlock() {
    const locked = ['(', '-type', 'f', '!', '-perm', '-400', '-o', '-type', 'd', '!', '-perm', '-500', ')'];
    await runTool('find', [this.dir, ...locked, '-exec', 'chmod', 'u+rX', '{}', ';']);
  }

  async #fill(base: string) {
    await Promise.all([this.dir, join(this.history, 'pack')].map((folder) => mkdir(folder, { recursive: true })));
    this.#tree = await this.#withoutRecords(this.commit);
    await Promise.all([
      this.git(['-c', 'checkout.workers=0', 'read-tree', '--reset', '-u', this.#tree]),
      this.#retell(base),
    ]);
    await this.renewGit();
  }

  /** A new history of at most two commits, since the real one holds records and commit messages. */
  async #retell(base: string) {
    const baseTree = base === this.commit ? this.#tree : await this.#withoutRecords(base);
    const start = await this.store.commit(baseTree, 'Base');
    const head = baseTree === this.#tree ? start : await this.store.commit(this.#tree, 'Work', start);
    this.#refs = { head, base: start };
    const pack = [
      'pack-objects',
      '--quiet',
      '--revs',
      '--window=0',
      '--compression=1',
      join(this.history, 'pack/pack'),
    ];
    await this.store.git(pack, { input: `${head}\n` });
  }

  async #withoutRecords(commit: string) {
    const rows = fromListing(await this.store.git(['ls-tree', '-z', commit]));
    const input = toListing(rows.filter((row) => pathIn(row) !== RECORDS_ROOT));
    return (await this.store.git(['mktree', '-z'], { input })).text();
  }
}
