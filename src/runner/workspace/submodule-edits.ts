import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { isJudge, writesFiles, type Role } from '../../schema/role.ts';
import { Halt } from '../result/halt.ts';
import { decoded } from './listing.ts';
import { touchedFiles } from './touched.ts';
import type { Workspace } from './workspace.ts';
import { isRealFolder, type Worktree } from './worktree.ts';

/** What differs from the checkout inside submodules, at any depth. New files in one are taken for a build's output. */
export async function changesInSubmodules(parent: Worktree, withNewFiles: boolean): Promise<string[]> {
  const changed: string[] = [];
  for (const { path, worktree } of parent.submodules) {
    const dir = join(parent.dir, path);
    const add = (files: string[]) => changed.push(...files.map((file) => `${path}/${file}`));
    if (!(await isRealFolder(dir))) changed.push(path);
    else if (!worktree) add(withNewFiles ? await readdir(dir) : []);
    else {
      const { modified, deleted } = await touchedFiles(worktree);
      add([...modified, ...deleted].map(decoded));
      add(await changesInSubmodules(worktree, withNewFiles));
    }
  }
  return changed;
}

/** An answer cannot stand if it rests on files that will not ship. What the project's commands had changed is theirs. */
export async function refuseSubmoduleEdits(workspace: Workspace, role: Role, before: ReadonlySet<string>) {
  if (workspace.submodules.length === 0 || !(writesFiles(role) || isJudge(role))) return;
  await workspace.unlock();
  const edits = (await changesInSubmodules(workspace, writesFiles(role))).filter((path) => !before.has(path));
  if (edits.length === 0) return;
  throw new Halt(
    'malformed',
    `A submodule is another repository, so changes inside one cannot ship. These were dropped: ${edits.slice(0, 20).join(', ')}. Leave submodules as you found them, or say that the task cannot be done that way.`,
  );
}
