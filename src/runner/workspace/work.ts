import { diffTrees } from '../../git/diff.ts';
import { BUNDLE_REF } from '../../schema/result.ts';
import { readable, toListing } from './listing.ts';
import { differences, type Expectations, holdToLimits, type Survey, surveyAll, surveyTracked } from './survey.ts';
import type { Workspace } from './workspace.ts';

/** What changed since `before`, as one commit on the order's. So what the project's own commands left is not in it. */
export async function commitWork(workspace: Workspace, expected: Expectations, before: Survey) {
  const { store, commit } = workspace;
  const after = await surveyAll(workspace, expected, before);
  const changes = await differences(workspace, before.tree, after.tree);
  if (changes.length === 0) return undefined;

  const index = await workspace.copyIndex();
  const input = toListing(changes.map(({ mode, id, path }) => `${mode} ${id}\t${path}`));
  await workspace.git(['read-tree', commit], { index });
  await workspace.git(['update-index', '-z', '--index-info'], { index, input });
  const tree = (await workspace.git(['write-tree'], { index })).text();
  const files = (await differences(workspace, commit, tree)).length;
  if (files === 0) return undefined;
  holdToLimits(files);

  const work = await store.commit(tree, 'Work', commit);
  return {
    commit: work,
    changes: await diffTrees(store.dir, commit, work),
    async bundle(file: string) {
      await store.git(['update-ref', BUNDLE_REF, work]);
      await store.git(['bundle', 'create', '--quiet', file, `${commit}..${BUNDLE_REF}`]);
    },
  };
}

export type Work = NonNullable<Awaited<ReturnType<typeof commitWork>>>;

/** Tracked files that changed since `before`, other than those that the project's commands had already rewritten. */
export async function tamperedFiles(workspace: Workspace, before: Survey) {
  const after = await surveyTracked(workspace);
  const changed = await differences(workspace, before.tree, after.tree);
  if (changed.length === 0) return [];
  const rewritten = new Set((await differences(workspace, workspace.tree, before.tree)).map(({ path }) => path));
  return changed.filter(({ path }) => !rewritten.has(path)).map(({ path }) => readable(path));
}
