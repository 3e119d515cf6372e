import { posix, resolve } from 'node:path';
import { SUBMODULE, SYMLINK, type Change, type Snapshot } from '../schema/change.ts';
import { RECORDS_ROOT } from '../schema/names.ts';
import type { LoggedCommit } from '../schema/style.ts';
import { diffTrees } from './diff.ts';
import { editTree } from './edit-tree.ts';
import { configured, git, GitError } from './git.ts';
import { readLog } from './log.ts';
import { MemoCache } from './memo-cache.ts';
import { objectId, ObjectStore, type NewCommit } from './object-store.ts';
import { FILE, FOLDER, namesOf, textOf, type Entry, type Tree } from './tree.ts';

const weighChanges = (changes: Change[]) =>
  changes.reduce((sum, { added, removed }) => sum + 300 + 200 * (added.length + removed.length), 0) +
  JSON.stringify(changes).length;

export interface MergeOptions {
  ours: string;
  theirs: string;
  base?: string;
  /** Each conflict is marked whole, with what both sides began from. */
  showsBase?: boolean;
}

interface LogOptions {
  most: number;
  without?: string;
  only: 'no-merges' | 'first-parent';
}

/** The content of a git directory, addressed by object id. Wherever only files matter, a tree serves as a commit. */
export class Repository {
  readonly dir: string;
  readonly objects: ObjectStore;
  readonly #changes = new MemoCache(weighChanges);
  readonly #paths = new MemoCache<string[]>((paths) => paths.length * 120);
  readonly #logs = new MemoCache<LoggedCommit[]>((commits) => 2 * JSON.stringify(commits).length);
  readonly #bases = new MemoCache<string | undefined>();

  constructor(dir: string) {
    this.dir = resolve(dir);
    this.objects = new ObjectStore(this.dir);
  }

  async treeOf(commit: string) {
    return (await this.objects.header(commit)).tree;
  }

  /** The commit's tree without Slipway's records. */
  codeTreeOf(commit: string) {
    return this.edit(commit, new Map([[RECORDS_ROOT, null]]));
  }

  /** Gives one byte more than `maxBytes` if the file is longer, so that the caller can refuse it. */
  async read(commit: string, path: string, maxBytes = Infinity): Promise<Buffer | undefined> {
    const entry = await this.#entry(commit, path);
    if (!entry || entry.mode === FOLDER || entry.mode === SUBMODULE) return undefined;
    return this.objects.blob(entry.id, maxBytes + 1);
  }

  /** The path that a symlink leads to. Any other path leads to itself. */
  async follow(commit: string, path: string, hops = 8): Promise<string> {
    const entry = await this.#entry(commit, path);
    if (entry?.mode !== SYMLINK || hops === 0) return path;
    const target = (await this.objects.blob(entry.id, 4096)).toString();
    return this.follow(commit, posix.join(posix.dirname(path), target), hops - 1);
  }

  /** What stands directly in a folder. */
  async folder(commit: string, dir: string): Promise<Tree> {
    const entry = await this.#entry(commit, dir);
    return entry?.mode === FOLDER ? this.objects.tree(entry.id) : new Map();
  }

  /** The full path of every file under a folder. */
  async list(commit: string, dir: string): Promise<string[]> {
    const prefix = namesOf(dir).map((name) => `${name}/`);
    return (await this.#walk(await this.folder(commit, dir), prefix.join(''))).map(([path]) => path);
  }

  idsOf(commit: string, paths: readonly string[]): Promise<(string | undefined)[]> {
    return Promise.all(paths.map(async (path) => (await this.#entry(commit, path))?.id));
  }

  async snapshot(commit: string): Promise<Snapshot> {
    const files = new Map(await this.#walk(await this.folder(commit, ''), ''));
    return { files, read: async (path) => (await this.read(commit, path))?.toString() };
  }

  /** Without Slipway's records. A file too large to read as text is `binary`, and has no lines. */
  async changes(from: string, to: string): Promise<Change[]> {
    const [before, after] = await Promise.all([this.codeTreeOf(from), this.codeTreeOf(to)]);
    if (before === after) return [];
    return [...(await this.#changes.recall(before + after, () => diffTrees(this.dir, before, after)))];
  }

  /** With Slipway's records. A renamed file appears under both names. */
  async changedPaths(from: string, to: string): Promise<string[]> {
    const [before, after] = await Promise.all([this.treeOf(from), this.treeOf(to)]);
    if (before === after) return [];
    const paths = await this.#paths.recall(before + after, async () => {
      const diff = await git(['diff-tree', '-r', '-z', '--name-only', before, after], { cwd: this.dir });
      return diff.bytes.toString().split('\0').filter(Boolean);
    });
    return [...paths];
  }

  /** What `git apply` needs to make those paths of `from` as they are in `to`. */
  async patch(from: string, to: string, paths: readonly string[]): Promise<string> {
    const patched = await this.restore(from, to, paths);
    return (await git(['diff-tree', '--patch', '--binary', from, patched], { cwd: this.dir })).bytes.toString();
  }

  async isAncestor(ancestor: string, commit: string) {
    if (ancestor === commit || (await this.objects.header(commit)).parents.includes(ancestor)) return true;
    return (await this.mergeBase(ancestor, commit)) === ancestor;
  }

  /** Undefined if the histories are unrelated. */
  mergeBase(a: string, b: string): Promise<string | undefined> {
    return this.#bases.recall(a + b, async () => {
      const base = await git(['merge-base', objectId(a), objectId(b)], { cwd: this.dir, allow: [1] });
      return base.text() || undefined;
    });
  }

  /** The newest commits that `commit` has and `without` has not. A merge lists no files. */
  log(commit: string, { most, without, only }: LogOptions): Promise<LoggedCommit[]> {
    const range = [objectId(commit), ...(without ? [`^${objectId(without)}`] : [])];
    return this.#logs.recall([...range, most, only].join(), () =>
      readLog(this.dir, [`-${most}`, `--${only}`, ...range]),
    );
  }

  async commit(commit: NewCommit): Promise<string> {
    return this.objects.writeCommit({ ...commit, tree: await this.treeOf(commit.tree) });
  }

  /** The tree with those files written; `null` deletes a file or folder. Without a commit, it starts empty. */
  async edit(commit: string | undefined, files: ReadonlyMap<string, string | Uint8Array | null>): Promise<string> {
    const entries = [...files].map(async ([path, content]): Promise<[string, Entry | undefined]> => {
      if (content === null) return [path, undefined];
      const isExecutable = commit !== undefined && (await this.#entry(commit, path))?.mode === '100755';
      return [path, { mode: isExecutable ? '100755' : FILE, id: this.objects.writeBlob(content) }];
    });
    const written = await Promise.all(entries);
    return editTree(this.objects, commit && (await this.treeOf(commit)), written);
  }

  /** The tree with those paths as they are in `from`. */
  async restore(commit: string, from: string, paths: readonly string[]): Promise<string> {
    const entries = await Promise.all(
      paths.map(async (path): Promise<[string, Entry | undefined]> => [path, await this.#entry(from, path)]),
    );
    return editTree(this.objects, await this.treeOf(commit), entries);
  }

  /** Conflicted files keep their markers in the tree. With `base`, history plays no part. */
  async merge({ ours, theirs, base, showsBase }: MergeOptions) {
    let sides = [objectId(ours), objectId(theirs)];
    if (base !== undefined) {
      // Git 2.39 cannot be told the merge base, so it is given a history that has no other.
      const parents = [await this.commit({ tree: base, parents: [], message: 'Base' })];
      sides = await Promise.all(sides.map((tree) => this.commit({ tree, parents, message: 'Side' })));
    }
    const args = ['merge-tree', '--write-tree', '-z', '--name-only', '--no-messages', ...sides];
    const env = configured('merge.conflictStyle', showsBase ? 'diff3' : 'merge');
    const merged = await git(args, { cwd: this.dir, env, allow: [1] });
    const [tree, ...conflicts] = merged.bytes.toString().split('\0').filter(Boolean);
    if (!tree || (merged.code === 1 && conflicts.length === 0)) throw new GitError(args, merged.stderr);
    return { tree, conflicts };
  }

  async #entry(commit: string, path: string) {
    let entry: Entry | undefined = { mode: FOLDER, id: await this.treeOf(commit) };
    for (const name of namesOf(path)) {
      if (entry?.mode !== FOLDER) return undefined;
      entry = (await this.objects.tree(entry.id)).get(name);
    }
    return entry;
  }

  async #walk(tree: Tree, prefix: string): Promise<[path: string, mode: string][]> {
    const parts = [...tree].map(async ([name, { mode, id }]): Promise<[string, string][]> => {
      if (mode !== FOLDER) return [[textOf(prefix + name), mode]];
      return this.#walk(await this.objects.tree(id), `${prefix}${name}/`);
    });
    return (await Promise.all(parts)).flat().sort(([a], [b]) => (a < b ? -1 : 1));
  }
}
