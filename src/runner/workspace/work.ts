import { diffTrees } from '../../git/diff.ts';
import { Repository } from '../../git/repository.ts';
import { covers, isDocumentation, isLockfile, isManifestOrLockfile, isMedia, isPage } from '../../guards/paths.ts';
import type { Change } from '../../schema/change.ts';
import { BUNDLE_REF } from '../../schema/result.ts';
import type { Role } from '../../schema/role.ts';
import { readable, toListing } from './listing.ts';
import { newText } from './new-text.ts';
import {
  type Difference,
  differences,
  type Expectations,
  limitFiles,
  type Survey,
  surveyAll,
  surveyTracked,
} from './survey.ts';
import type { Workspace } from './workspace.ts';

/** The agent's work since `before`, as one commit on the order's. */
export async function commitWork(workspace: Workspace, role: Role, expected: Expectations, before: Survey) {
  const { store, commit } = workspace;
  await workspace.unlock();
  const after = await surveyAll(workspace, expected, before);
  const generated = await differences(workspace, workspace.tree, before.tree);
  const edits = await differences(workspace, before.tree, after.tree);
  const changes =
    role === 'doc-writer' ? writtenByHand(edits, generated) : [...delivered(generated, expected), ...edits];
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

/** What the project's own commands left is work only if the contract asks for that very file, or for a lockfile's folder. */
const delivered = (generated: Difference[], { deliverables }: Expectations) =>
  generated.filter(({ path }) => {
    const file = readable(path);
    return deliverables.some((named) => covers(named, file) && (isLockfile(file) || covers(file, named)));
  });

/** Running the build again, or `npm version`, rewrites generated files, which the doc writer may not change. */
function writtenByHand(edits: Difference[], generated: Difference[]) {
  const isWritten = (path: string) =>
    isDocumentation(path, []) || isPage(path) || isMedia(path) || (isManifestOrLockfile(path) && !isLockfile(path));
  const output = new Set(generated.map(({ path }) => path).filter((path) => !isWritten(path)));
  return edits.filter(({ path }) => !output.has(path));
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
