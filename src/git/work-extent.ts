import { isUtf8 } from 'node:buffer';
import { SUBMODULE } from '../schema/change.ts';
import { LIMITS } from '../schema/limits.ts';
import type { ObjectReader } from './object-reader.ts';
import { FOLDER, parseTree, type Entry, type Tree } from './tree.ts';

/** Each changed file may bring some folders with it. */
export const MAX_ENTRIES = LIMITS.changedFiles * 8;
const MAX_TREE_BYTES = 16 * 1024 * 1024;
const MAX_PATH_BYTES = 1024;

export const TOO_LARGE = `The work is over the limit of ${LIMITS.resultBytes / 1024 / 1024} MB unpacked.`;
export const TOO_MANY = `The work is over the limit of ${LIMITS.changedFiles} changed files.`;

export class WorkRefusal extends Error {}

/**
 * Holds the files that differ between two trees to the limits, and stops at the first one past them. A few bytes can
 * name one folder a billion times over, and `git diff-tree` would gather them all before printing any.
 */
export async function checkExtent(reader: ObjectReader, before: string, after: string): Promise<void> {
  const count = { entries: 0, files: 0, bytes: 0, treeBytes: 0 };
  const blobs: string[] = [];

  async function open(entry: Entry | undefined): Promise<Tree> {
    const tree = entry?.mode === FOLDER ? await reader.read(entry.id, MAX_TREE_BYTES) : undefined;
    if ((count.treeBytes += tree?.size ?? 0) > MAX_TREE_BYTES) throw new WorkRefusal(TOO_MANY);
    return tree ? parseTree(tree.bytes) : new Map();
  }

  async function compare(path: string, old: Entry | undefined, now: Entry | undefined) {
    if (old?.id === now?.id && old?.mode === now?.mode) return;
    if ([old, now].some((entry) => entry && entry.mode !== FOLDER)) count.files++;
    if (++count.entries > MAX_ENTRIES || count.files > LIMITS.changedFiles) throw new WorkRefusal(TOO_MANY);
    if (path.length > MAX_PATH_BYTES) throw new WorkRefusal(`The work has a path of over ${MAX_PATH_BYTES} bytes.`);
    // No guard could name such a file.
    if (!isUtf8(Buffer.from(path, 'latin1'))) throw new WorkRefusal('The work has a file name that is not UTF-8.');
    if (now && now.mode !== FOLDER && now.mode !== SUBMODULE) blobs.push(now.id);

    const [left, right] = await Promise.all([open(old), open(now)]);
    for (const name of new Set([...left.keys(), ...right.keys()])) {
      await compare(`${path}/${name}`, left.get(name), right.get(name));
    }
  }

  await compare('', { mode: FOLDER, id: before }, { mode: FOLDER, id: after });
  for (const id of blobs) {
    if ((count.bytes += (await reader.read(id, 0))?.size ?? 0) > LIMITS.resultBytes) throw new WorkRefusal(TOO_LARGE);
  }
}
