import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { diffTrees } from '../../git/diff.ts';
import { newText } from '../../guards/new-text.ts';
import type { Change } from '../../schema/change.ts';
import { LFS_FOLDER, parsePointer } from '../../schema/lfs.ts';
import { BUNDLE_REF } from '../../schema/result.ts';
import { toPointers } from './lfs.ts';
import { decoded } from './listing.ts';
import { differences, limitFiles, type Difference } from './survey.ts';
import type { Workspace } from './workspace.ts';

/** An agent's changes, as one commit on the order's. */
export async function commitWork(workspace: Workspace, changes: Difference[]) {
  const { store, commit } = workspace;
  if (changes.length === 0) return undefined;

  const index = await workspace.copyIndex();
  await workspace.git(['read-tree', commit], { index });
  await workspace.stage(index, changes);
  const large = await toPointers(store, index, changes);
  await workspace.stage(index, large);
  const tree = (await workspace.git(['write-tree'], { index })).text();
  const files = (await differences(workspace, commit, tree)).length;
  if (files === 0) return undefined;
  limitFiles(files);

  const work = await store.commit({ tree, parents: [commit], message: 'Work' });
  const contents = new Map(large.map(({ path, content }) => [decoded(path), content]));
  const before = async (path: string) => {
    const file = await store.read(commit, path);
    const pointer = parsePointer(file);
    return (pointer && (await workspace.lfs?.read(pointer))) ?? file;
  };
  return {
    changes: (await diffTrees(store.dir, commit, work)).map((change) =>
      contents.has(change.path) ? { ...change, binary: true } : change,
    ),
    /** For a file that has no diff, being binary, too large or in LFS. */
    textAddedTo: async ({ path, from = path }: Change) =>
      newText(await before(from), contents.get(path) ?? (await store.read(work, path))),
    /** Writes the bundle, and its LFS objects beside it. */
    async bundle(file: string) {
      const folder = join(dirname(file), LFS_FOLDER);
      await mkdir(folder, { recursive: true });
      for (const { oid, content } of large) await writeFile(join(folder, oid), content);
      await store.git(['update-ref', BUNDLE_REF, work]);
      await store.git(['bundle', 'create', '--quiet', file, `${commit}..${BUNDLE_REF}`]);
    },
  };
}

export type CommittedWork = NonNullable<Awaited<ReturnType<typeof commitWork>>>;
