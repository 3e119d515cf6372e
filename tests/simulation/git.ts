import { createHash } from 'node:crypto';

export type Files = Record<string, string>;
/** `null` deletes a file. */
export type Edits = Record<string, string | null>;

const CONFLICT = '<<<<<<<';
const sha = (text: string) => createHash('sha1').update(text).digest('hex');

export const isConflicted = (text: string) => text.includes(CONFLICT);

/** A small model of git. Files merge whole, a tree is a commit, and records are commits that change no code. */
export class Git {
  /** `sources` are what its files were made from, which history does not always show. */
  #commits = new Map<string, { files: Files; code: string; parents: string[]; sources: string[] }>();

  commit(files: Files, parents: string[] = [], sources = parents) {
    const commit = sha(`commit ${this.#commits.size}`);
    const code = sha(JSON.stringify(Object.entries(files).toSorted(([a], [b]) => (a < b ? -1 : 1))));
    this.#commits.set(commit, { files, code, parents, sources });
    return { commit, code };
  }

  edit(parent: string, edits: Edits) {
    const entries = Object.entries({ ...this.files(parent), ...edits }).filter(([, text]) => text !== null);
    return this.commit(Object.fromEntries(entries) as Files, [parent]);
  }

  files = (commit: string) => this.#commits.get(commit)!.files;
  parents = (commit: string) => this.#commits.get(commit)!.parents;
  code = (commit: string) => this.#commits.get(commit)!.code;

  changed(from: string, to: string): string[] {
    const [before, after] = [this.files(from), this.files(to)];
    return Object.keys({ ...before, ...after }).filter((path) => before[path] !== after[path]);
  }

  /** Three-way. A file that both sides changed is left with conflict markers. */
  merge(ours: string, theirs: string, base = this.mergeBase(ours, theirs)) {
    const [old, mine, other] = [this.files(base), this.files(ours), this.files(theirs)];
    const files = { ...mine };
    const conflicts = [];
    for (const path of this.changed(base, theirs)) {
      if (mine[path] !== old[path] && mine[path] !== other[path]) {
        files[path] = `${CONFLICT} ours\n${mine[path]}\n=======\n${other[path]}\n>>>>>>> theirs`;
        conflicts.push(path);
      } else if (other[path] === undefined) delete files[path];
      else files[path] = other[path];
    }
    return { ...this.commit(files, [ours, theirs]), conflicts };
  }

  /** The newest commit in both histories. */
  mergeBase(a: string, b: string): string {
    const [first, second] = [this.#reach(a, 'parents'), this.#reach(b, 'parents')];
    return [...this.#commits.keys()].findLast((commit) => first.has(commit) && second.has(commit))!;
  }

  contains = (commit: string, ancestor: string) => this.#reach(commit, 'parents').has(ancestor);
  isMadeFrom = (commit: string, source: string) => this.#reach(commit, 'sources').has(source);

  #reach(commit: string, link: 'parents' | 'sources') {
    const reached = new Set([commit]);
    for (const each of reached) for (const next of this.#commits.get(each)![link]) reached.add(next);
    return reached;
  }
}

/** What the App's merges ask of its mirror. */
export const mirrorOf = (git: Git) => ({
  treeOf: async (commit) => git.code(commit),
  codeTreeOf: async (commit) => git.code(commit),
  mergeBase: async (a, b) => git.mergeBase(a, b),
  changedPaths: async (from, to) => git.changed(from, to),
  read: async (commit, path) => (path in git.files(commit) ? Buffer.from(git.files(commit)[path]) : undefined),
  commit: async ({ tree, parents }) => git.commit(git.files(tree), parents, [tree, ...parents]).commit,
  async merge({ ours, theirs, base }) {
    const { commit, conflicts } = git.merge(ours, theirs, base);
    return { tree: commit, conflicts };
  },
  snapshot: async (commit) => ({
    files: new Map(Object.keys(git.files(commit)).map((path) => [path, '100644'])),
    read: async (path) => git.files(commit)[path],
  }),
  changes: async (from, to) =>
    git.changed(from, to).map((path) => {
      const [before, after] = [git.files(from)[path], git.files(to)[path]];
      const status = before === undefined ? 'added' : after === undefined ? 'deleted' : 'modified';
      const added = after?.split('\n').map((text, index) => ({ line: index + 1, text })) ?? [];
      return { path, status, mode: '100644', binary: false, added, removed: [] };
    }),
});
