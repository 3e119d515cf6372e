import PQueue from 'p-queue';
import { git, type GitOptions } from '../../git/git.ts';
import { timestamp, type Commit, type Repo } from '../state/records.ts';
import { gitDirOf, type StandInState } from '../state/state.ts';

export const NO_COMMIT = '0'.repeat(40);

const writers = new WeakMap<Repo, PQueue>();

/** Runs `work` while nothing else moves this repository's refs. */
export function exclusively<T>(repo: Repo, work: () => Promise<T>) {
  const queue = writers.get(repo) ?? new PQueue({ concurrency: 1 });
  writers.set(repo, queue);
  return queue.add(work, { throwOnTimeout: true });
}

/** A hosted repository's git data. */
export function bare(standIn: StandInState, repo: Repo) {
  const run = (args: string[], options?: Partial<GitOptions>) =>
    git(args, { ...options, cwd: gitDirOf(standIn, repo) });

  async function commitAt(name: string) {
    const parsed = await run(['rev-parse', '-q', '--verify', '--end-of-options', `${name}^{commit}`], {
      allow: [1, 128],
    });
    return parsed.code === 0 ? parsed.text() : undefined;
  }

  async function log(...selection: string[]): Promise<Commit[]> {
    const listed = await run(['log', '-z', '--reverse', '--format=%H%n%T%n%P%n%an%n%ae%n%at%n%B', ...selection]);
    const entries = listed.bytes.toString().split('\0').slice(0, -1);
    return entries.map((entry) => {
      const [sha = '', tree = '', parents = '', name = '', email = '', seconds, ...lines] = entry.split('\n');
      const date = timestamp(Number(seconds) * 1000);
      return { sha, tree, parents: parents.match(/\w+/g) ?? [], name, email, date, message: lines.join('\n').trim() };
    });
  }

  /** The refs that are `prefix` or lie under it. `commit` looks through an annotated tag. */
  async function refs(prefix: string) {
    const listed = await run([
      'for-each-ref',
      '--format=%(refname) %(objecttype) %(objectname) %(*objectname)',
      prefix,
    ]);
    const rows = [...listed.text().matchAll(/^(\S+) (\S+) (\S+)(?: (\S+))?/gm)];
    return rows.map(([, ref = '', type = '', sha = '', commit = sha]) => ({ ref, type, sha, commit }));
  }

  return {
    run,
    refs,
    ref: async (name: string) => (await refs(name)).find(({ ref }) => ref === name),
    commitAt,
    /** Oldest first. */
    log,
    tipOf: async (branch: string) =>
      (await run(['show-ref', '--verify', '--hash', `refs/heads/${branch}`], { allow: [1, 128] })).text() || undefined,
    /** Undefined when the two have no history in common. */
    mergeBase: async (a: string, b: string) => (await run(['merge-base', a, b], { allow: [1] })).text() || undefined,
    async describe(sha: string) {
      const [commit] = await log('-1', sha);
      if (!commit) throw new Error(`There is no commit ${sha}.`);
      return commit;
    },
    contains: async (tip: string, commit: string) =>
      (await run(['merge-base', '--is-ancestor', commit, tip], { allow: [1] })).code === 0,
  };
}
export type Bare = ReturnType<typeof bare>;
