import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { AUTHOR, RECORDS_ROOT } from '../../schema/names.ts';
import type { Order } from '../../schema/order.ts';
import { runTool } from '../processes/tool.ts';
import { fetchHistory } from './history.ts';
import { fromListing, lines, listed, pathIn, toListing } from './listing.ts';
import { settled } from './settled.ts';
import type { Store } from './store.ts';
import { checkOutSubmodules } from './submodules.ts';
import { Worktree } from './worktree.ts';

const BRANCH = 'refs/heads/work';

/** Worded to pass a repository's own checks of commit messages. */
const message = (subject: string) => `chore: ${subject}\n\nSigned-off-by: ${AUTHOR}`;

type CheckoutOptions = Pick<Order, 'commit' | 'upstream'> & { base: string };

/** A checkout for commands and agents, like that of a CI job but without the job's own commits. */
export class Workspace extends Worktree {
  readonly commit: string;
  /** The objects of the commits that stand in for the job's. Read-only to commands. */
  readonly history: string;
  /** The commit's tree without the records. */
  readonly tree: string;

  private constructor(store: Store, root: string, commit: string, tree: string) {
    super(store, join(root, 'workspace'), join(root, 'index'));
    this.commit = commit;
    this.tree = tree;
    this.history = join(root, 'history');
  }

  static async checkOut(store: Store, root: string, checkout: CheckoutOptions) {
    const { commit, base, upstream } = checkout;
    const prepare = async () => {
      await store.fetchCommits([commit, base, upstream?.commit ?? commit]);
      const workspace = new Workspace(store, root, commit, await withoutRecords(store, commit));
      const folders = [workspace.dir, join(workspace.history, 'objects/pack')];
      await Promise.all(folders.map((folder) => mkdir(folder, { recursive: true })));
      const filling = workspace
        .fill(commit, workspace.tree)
        .then(() => checkOutSubmodules(workspace, workspace.tree, upstream?.branch));
      const [refs] = await settled([workspace.#squash(checkout), filling]);
      return { workspace, refs };
    };
    const [{ workspace, refs }, history] = await settled([prepare(), upstream && fetchHistory(store, upstream)]);
    workspace.view = {
      head: `ref: ${BRANCH}`,
      borrowed: [workspace.history, ...(history ? [history.mirror] : [])],
      refs: { ...history?.tags, ...(upstream && branchRefs(upstream)), ...refs },
      shallow: history?.shallow,
      config: upstream && {
        'remote.origin.url': store.source.remote.url,
        'remote.origin.fetch': `+refs/heads/${upstream.branch}:refs/remotes/origin/${upstream.branch}`,
        // The repository may have a `base` of its own.
        'core.warnAmbiguousRefs': 'false',
      },
    };
    await workspace.renewGit();
    return workspace;
  }

  /** Git gives up on a file that it may not read, and passes over such a folder. */
  async unlock() {
    const locked = ['(', '-type', 'f', '!', '-perm', '-400', '-o', '-type', 'd', '!', '-perm', '-500', ')'];
    await runTool('find', [this.dir, ...locked, '-exec', 'chmod', 'u+rX', '{}', ';']);
  }

  /** At most two new commits stand in for the job's own, which hold records and the builder's words. Gives their refs. */
  async #squash({ base, upstream }: CheckoutOptions): Promise<Record<string, string>> {
    const { store } = this;
    const codeOf = async (commit: string) => (commit === this.commit ? this.tree : withoutRecords(store, commit));
    const [baseTree, start] = await Promise.all([codeOf(base), upstream && this.#describe(upstream.commit, codeOf)]);
    // Git's walks go wrong if a commit is older than its parent.
    const add = (tree: string, subject: string, parent?: string) =>
      store.commit(tree, message(subject), parent, start?.date);
    const earlier = baseTree === start?.code ? start.commit : await add(baseTree, 'add earlier work', start?.commit);
    const head = baseTree === this.tree ? earlier : await add(this.tree, 'add current work', earlier);

    // Records of older jobs would look deleted by this one, so git is told to read the tree without them.
    const replaced = start && start.tree !== start.code ? { [`refs/replace/${start.tree}`]: start.code } : {};
    const known = start ? [`^${start.commit}`, `^${start.tree}`] : [];
    const pack = ['pack-objects', '--quiet', '--revs', '--window=0', '--compression=1'];
    await store.git([...pack, join(this.history, 'objects/pack/pack')], {
      input: lines([head, ...Object.values<string>(replaced), ...known]),
    });
    // `base` is no tag, or `git describe --tags` would find it.
    return { [BRANCH]: head, 'refs/base': earlier, ...replaced };
  }

  async #describe(commit: string, codeOf: (commit: string) => Promise<string>) {
    const [shown, code] = await Promise.all([this.store.git(['log', '-1', '--format=%T %cI', commit]), codeOf(commit)]);
    const [tree = '', date] = shown.text().split(' ');
    return { commit, tree, code, date };
  }
}

function branchRefs({ branch, commit }: NonNullable<Order['upstream']>) {
  const local = `refs/heads/${listed(branch)}`;
  const clashes = `${local}/`.toLowerCase().startsWith(`${BRANCH}/`);
  const refs = ['refs/remotes/origin/HEAD', `refs/remotes/origin/${listed(branch)}`, ...(clashes ? [] : [local])];
  return Object.fromEntries(refs.map((ref) => [ref, commit]));
}

async function withoutRecords(store: Store, commit: string) {
  const rows = fromListing(await store.git(['ls-tree', '-z', commit]));
  const input = toListing(rows.filter((row) => pathIn(row) !== RECORDS_ROOT));
  return (await store.git(['mktree', '-z'], { input })).text();
}
