import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { AUTHOR } from '../../schema/names.ts';
import type { Order } from '../../schema/order.ts';
import { runTool } from '../processes/tool.ts';
import { fetchHistory } from './history.ts';
import { encoded, lines } from './listing.ts';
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

  static async checkOut(store: Store, root: string, { commit, base, upstream }: CheckoutOptions) {
    const prepare = async () => {
      await store.fetchCommits([commit, base, upstream?.commit ?? commit]);
      const workspace = new Workspace(store, root, commit, await store.codeTreeOf(commit));
      const folders = [workspace.dir, join(workspace.history, 'objects/pack')];
      await Promise.all(folders.map((folder) => mkdir(folder, { recursive: true })));
      const filling = workspace
        .fill(commit, workspace.tree)
        .then(() => checkOutSubmodules(workspace, workspace.tree, upstream?.branch));
      const [refs] = await settled([workspace.#squash(base, upstream?.commit), filling]);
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
  async #squash(base: string, upstream: string | undefined): Promise<Record<string, string>> {
    const { store } = this;
    const baseTree = await store.codeTreeOf(base);
    const start = upstream
      ? { ...(await store.objects.header(upstream)), codeTree: await store.codeTreeOf(upstream) }
      : undefined;
    // Git's walks go wrong if a commit is older than its parent.
    const date = start?.committedAt ?? new Date('2000-01-01');
    const add = (tree: string, subject: string, parent?: string) =>
      store.commit({ tree, parents: parent ? [parent] : [], message: message(subject), date });
    const earlier =
      upstream && baseTree === start?.codeTree ? upstream : await add(baseTree, 'add earlier work', upstream);
    const head = baseTree === this.tree ? earlier : await add(this.tree, 'add current work', earlier);
    // Records of older jobs would look deleted by this one, so git is told to read the tree without them.
    const replaced = start && start.tree !== start.codeTree ? { [`refs/replace/${start.tree}`]: start.codeTree } : {};
    const known = start ? [`^${upstream}`, `^${start.tree}`] : [];
    const pack = ['pack-objects', '--quiet', '--revs', '--window=0', '--compression=1'];
    await store.git([...pack, join(this.history, 'objects/pack/pack')], {
      input: lines([head, ...Object.values<string>(replaced), ...known]),
    });
    // `base` is no tag, or `git describe --tags` would find it.
    return { [BRANCH]: head, 'refs/base': earlier, ...replaced };
  }
}

function branchRefs({ branch, commit }: NonNullable<Order['upstream']>) {
  const local = `refs/heads/${encoded(branch)}`;
  const clashes = `${local}/`.toLowerCase().startsWith(`${BRANCH}/`);
  const refs = ['refs/remotes/origin/HEAD', `refs/remotes/origin/${encoded(branch)}`, ...(clashes ? [] : [local])];
  return Object.fromEntries(refs.map((ref) => [ref, commit]));
}
