import { groupBy } from '../schema/group-by.ts';
import type { ObjectStore } from './object-store.ts';
import { FOLDER, namesOf, type Entry } from './tree.ts';

interface TreeEdit {
  names: string[];
  entry: Entry | undefined;
}

/** A tree with entries put at, or taken from, some paths. Only the folders on the way to them are rewritten. */
export async function editTree(objects: ObjectStore, tree: string | undefined, entries: [string, Entry | undefined][]) {
  const edits = entries.map(([path, entry]) => {
    const names = namesOf(path);
    if (names.length === 0 || names.some((name) => /^(\.\.?|\.git)$|\0/i.test(name))) {
      throw new Error(`${JSON.stringify(path)} is not a path that git can hold.`);
    }
    return { names, entry };
  });
  const root = await editFolder(objects, tree === undefined ? undefined : { mode: FOLDER, id: tree }, edits);
  return root?.id ?? objects.writeTree(new Map());
}

const oneLevelDown = ({ names, entry }: TreeEdit) => ({ names: names.slice(1), entry });

async function editFolder(objects: ObjectStore, old: Entry | undefined, edits: TreeEdit[]): Promise<Entry | undefined> {
  // What replaces a whole folder comes first, so that a folder can be emptied and refilled in one edit.
  const whole = edits.findLast(({ names }) => names.length === 0);
  const base = whole ? whole.entry : old;

  const inside = edits.filter(({ names }) => names.length > 0);
  const below = groupBy(inside, ({ names: [name = ''] }) => name);
  if (below.size === 0) return base;

  const folder = new Map(base?.mode === FOLDER ? await objects.tree(base.id) : []);
  let changed = false;
  for (const [name, group] of below) {
    const before = folder.get(name);
    const after = await editFolder(objects, before, group.map(oneLevelDown));
    changed ||= after?.id !== before?.id || after?.mode !== before?.mode;
    if (after) folder.set(name, after);
    else folder.delete(name);
  }
  if (!changed) return base;
  return folder.size === 0 ? undefined : { mode: FOLDER, id: objects.writeTree(folder) };
}
