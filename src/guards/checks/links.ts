import { SUBMODULE, SYMLINK, type Snapshot } from '../../schema/change.ts';
import type { Fault } from '../red.ts';
import type { GuardInput } from './check.ts';

const MAX_HOPS = 40;

/** Nothing stands in for content that is not in the tree. */
export async function links(candidate: GuardInput): Promise<Fault[]> {
  const faults: Fault[] = [];
  for (const { path: file, mode, status } of candidate.changes) {
    if (status === 'deleted') continue;
    if (mode === SUBMODULE) {
      const detail = `${file} is a repository of its own, so its files cannot be checked. Use ordinary files, without a .git folder.`;
      faults.push({ file, title: 'Submodule added or moved', detail });
    }
    if (mode === SYMLINK && (await leavesTree(candidate.after, file))) {
      const detail = `Replace ${file} with a real file, or a relative link to a file in the repository.`;
      faults.push({ file, title: 'Symlink points out of the tree', detail });
    }
  }
  return faults;
}

/** Follows the path as a file system would, since links that each look harmless can climb out together. */
async function leavesTree(tree: Snapshot, link: string): Promise<boolean> {
  const reached: string[] = [];
  const ahead = link.split('/');
  let hops = 0;
  for (let step = ahead.shift(); step !== undefined; step = ahead.shift()) {
    if (step.toLowerCase() === '.git' || (step === '..' && reached.pop() === undefined)) return true;
    if (['', '.', '..'].includes(step)) continue;
    const path = [...reached, step].join('/');
    if (tree.files.get(path) !== SYMLINK) {
      reached.push(step);
      continue;
    }
    const target = await tree.read(path);
    if (target === undefined || target.startsWith('/') || ++hops > MAX_HOPS) return true;
    ahead.unshift(...target.split('/'));
  }
  return false;
}
