import { createHash } from 'node:crypto';

export type Files = Record<string, string>;
/** `null` deletes a file. */
export type Edits = Record<string, string | null>;

const CONFLICT = '<<<<<<<';
const sha = (text: string) => createHash('sha1').update(text).digest('hex');

export const isConflicted = (text: string) => text.includes(CONFLICT);

/** A small model of git. Files merge whole, and records are commits that change no code. */
export class Git {
  #commits = new Map<string, { files: Files; code: string; parents: string[] }>();

  commit(files: Files, ...parents: string[]) {
    const commit = sha(`commit ${this.#commits.size}`);
    const code = sha(JSON.stringify(Object.entries(files).toSorted(([a], [b]) => (a < b ? -1 : 1))));
    this.#commits.set(commit, { files, code, parents });
    return { commit, code };
  }

  edit(parent: string, edits: Edits) {
    const entries = Object.entries({ ...this.files(parent), ...edits }).filter(([, text]) => text !== null);
    return this.commit(Object.fromEntries(entries) as Files, parent);
  }

  files = (commit: string) => this.#commits.get(commit)!.files;
  code = (commit: string) => this.#commits.get(commit)!.code;

  changed(from: string, to: string): string[] {
    const [before, after] = [this.files(from), this.files(to)];
    return Object.keys({ ...before, ...after }).filter((path) => before[path] !== after[path]);
  }

  /** Three-way. A file that both sides changed is left with a conflict marker. */
  merge(base: string, ours: string, theirs: string, ...otherParents: string[]) {
    const [old, mine, other] = [this.files(base), this.files(ours), this.files(theirs)];
    const files = { ...mine };
    const conflicted = [];
    for (const path of this.changed(base, theirs)) {
      if (mine[path] !== old[path] && mine[path] !== other[path]) {
        files[path] = `${CONFLICT} ${mine[path]} ======= ${other[path]}`;
        conflicted.push(path);
      } else if (other[path] === undefined) delete files[path];
      else files[path] = other[path];
    }
    return { ...this.commit(files, ours, ...otherParents), conflicted };
  }

  contains(commit: string, ancestor: string): boolean {
    const reached = new Set([commit]);
    for (const each of reached) for (const parent of this.#commits.get(each)!.parents) reached.add(parent);
    return reached.has(ancestor);
  }
}
