import { diffTrees } from '../../git/diff.ts';
import { Repository } from '../../git/repository.ts';
import type { Change } from '../../schema/change.ts';
import { BUNDLE_REF } from '../../schema/result.ts';
import { toListing } from './listing.ts';
import { newText } from './new-text.ts';
import { differences, limitFiles, type Difference } from './survey.ts';
import type { Workspace } from './workspace.ts';

/** An agent's changes, as one commit on the order's. */
export async function commitWork(workspace: Workspace, changes: Difference[]) {
  const { store, commit } = workspace;
  if (changes.length === 0) return undefined;

  const index = await workspace.copyIndex();
  const input = toListing(changes.map(({ mode, id, path }) => `${mode} ${id}\t${path}`));
  await workspace.git(['read-tree', commit], { index });
  await workspace.git(['update-index', '-z', '--index-info'], { index, input });
  const tree = (await workspace.git(['write-tree'], { index })).text();
  const files = (await differences(workspace, commit, tree)).length;
  if (files === 0) return undefined;
  limitFiles(files);

  const work = await store.commit(tree, 'Work', commit);
  const repository = new Repository(store.dir);
  return {
    changes: await diffTrees(store.dir, commit, work),
    /** For a file that has no diff, being binary or too large. */
    textAddedTo: async ({ path, from = path }: Change) =>
      newText(await repository.read(commit, from), await repository.read(work, path)),
    async bundle(file: string) {
      await store.git(['update-ref', BUNDLE_REF, work]);
      await store.git(['bundle', 'create', '--quiet', file, `${commit}..${BUNDLE_REF}`]);
    },
  };
}

export type Work = NonNullable<Awaited<ReturnType<typeof commitWork>>>;
