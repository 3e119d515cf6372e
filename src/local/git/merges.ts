import { accountId } from '../shapes/accounts.ts';
import type { Commit, Login } from '../state/records.ts';
import type { Bare } from './bare.ts';

type Author = Pick<Commit, 'name' | 'email'>;
const GITHUB: Author = { name: 'GitHub', email: 'noreply@github.com' };
export const authorFor = (login: Login): Author => ({
  name: login,
  email: `${accountId(login)}+${login}@users.noreply.github.com`,
});

/** Undefined when the two conflict. */
export async function mergedTree(repo: Bare, ours: string, theirs: string) {
  const merge = await repo.run(['merge-tree', '--write-tree', ours, theirs], { allow: [1] });
  return merge.code === 0 ? merge.text() : undefined;
}

export async function makeCommit(repo: Bare, tree: string, parents: string[], message: string, author: Author) {
  const env = {
    GIT_AUTHOR_NAME: author.name,
    GIT_AUTHOR_EMAIL: author.email,
    GIT_COMMITTER_NAME: GITHUB.name,
    GIT_COMMITTER_EMAIL: GITHUB.email,
  };
  const args = ['commit-tree', tree, ...parents.flatMap((parent) => ['-p', parent])];
  return (await repo.run(args, { input: `${message.trim()}\n`, env })).text();
}

type Method = (repo: Bare, base: string, head: string, message: string, by: Login) => Promise<string | undefined>;

/** Each makes the commit that `base` moves to, or nothing if there is a conflict. */
export const MERGE_METHODS: Record<'merge' | 'squash' | 'rebase', Method> = {
  async merge(repo, base, head, message, by) {
    const tree = await mergedTree(repo, base, head);
    return tree && makeCommit(repo, tree, [base, head], message, authorFor(by));
  },

  async squash(repo, base, head, message, by) {
    const tree = await mergedTree(repo, base, head);
    return tree && makeCommit(repo, tree, [base], message, authorFor(by));
  },

  async rebase(repo, base, head) {
    let tip = base;
    for (const picked of await repo.log('--no-merges', '--topo-order', `${base}..${head}`)) {
      // A cherry-pick without a working tree: the tip's files, given the picked commit's parent as their merge base.
      const ours = await makeCommit(repo, `${tip}^{tree}`, picked.parents, 'Rebase', GITHUB);
      const tree = await mergedTree(repo, ours, picked.sha);
      if (!tree) return undefined;
      tip = await makeCommit(repo, tree, [tip], picked.message, picked);
    }
    return tip;
  },
};
