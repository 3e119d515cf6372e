import { rm } from 'node:fs/promises';
import { SUBMODULE } from '../../schema/change.ts';
import { LIMITS } from '../../schema/limits.ts';
import { RECORDS_ROOT } from '../../schema/names.ts';
import { Halt } from '../result/halt.ts';
import { clutterBeside } from './clutter.ts';
import { respellings } from './letter-case.ts';
import { encoded, onDisk, statOf, toListing } from './listing.ts';
import { changesInSubmodules } from './submodule-edits.ts';
import { newFiles, touchedFiles } from './touched.ts';
import type { Workspace } from './workspace.ts';

type Touched = Awaited<ReturnType<typeof touchedFiles>>;

/** The files of a workspace at one moment. */
export interface Survey {
  tree: string;
  /** Files, and nested repositories (with a final slash), that the commit does not have. */
  untracked: ReadonlySet<string>;
  /** Files that differ from the checkout inside submodules, which the tree cannot show. */
  inSubmodules: ReadonlySet<string>;
}

export interface Difference {
  path: string;
  mode: string;
  id: string;
}

export interface Expectations {
  /** Files that the contract names. Their folders are source, whatever they are called. */
  deliverables: string[];
  /** Files that count even if they are ignored. */
  forced: string[];
}

export const asCheckedOut = ({ tree }: Workspace): Survey => ({ tree, untracked: new Set(), inSubmodules: new Set() });

/** The tracked files only. */
export async function surveyTracked(workspace: Workspace): Promise<Survey> {
  const tree = await record(workspace, await touchedFiles(workspace), []);
  return { tree, untracked: new Set(), inSubmodules: new Set(await changesInSubmodules(workspace, false)) };
}

/** All files that could be work. With `before`, what is new since then is held to the limits before any of it is read. */
export async function surveyAll(workspace: Workspace, expected: Expectations, before?: Survey): Promise<Survey> {
  const tracked = await workspace.trackedFiles();
  const source = [...tracked, ...expected.deliverables.map(encoded)];
  const list = async () => {
    const others = await newFiles(workspace, [`/${RECORDS_ROOT}`]);
    const isClutter = clutterBeside(source, others);
    return others.filter((path) => !isClutter(path) && !isPlaceholder(workspace, path));
  };

  let untracked = await list();
  if (before) {
    // Git does not look inside a nested repository, such as the one a project generator leaves.
    const isNewRepository = (path: string) => path.endsWith('/') && !before.untracked.has(path);
    for (let depth = 0; depth < 8 && untracked.some(isNewRepository); depth++) {
      for (const path of untracked.filter(isNewRepository))
        await rm(onDisk(workspace, `${path}.git`), { recursive: true });
      untracked = await list();
    }
  }
  const { renamed, unchanged } = respellings(workspace, tracked, untracked);
  untracked = untracked.filter((path) => !unchanged.includes(path));
  const { modified, deleted } = await touchedFiles(workspace);
  const touched = { modified: modified.filter((path) => !renamed.includes(path)), deleted: [...deleted, ...renamed] };
  if (before) {
    const added = untracked.filter((path) => !before.untracked.has(path));
    limitFiles(added.length);
    if (sizeOf(workspace, [...added, ...touched.modified]) > LIMITS.resultBytes)
      throw new Halt('oversized', `The work is over the limit of ${LIMITS.resultBytes / 1024 ** 2} MB. ${ADVICE}`);
  }

  const forced = expected.forced.map(encoded).filter((path) => !tracked.includes(path));
  const tree = await record(workspace, touched, [...untracked.filter((path) => !path.endsWith('/')), ...forced]);
  return { tree, untracked: new Set(untracked), inSubmodules: new Set(await changesInSubmodules(workspace, true)) };
}

export async function differences({ store }: Workspace, from: string, to: string): Promise<Difference[]> {
  if (from === to) return [];
  const raw = (await store.git(['diff-tree', '-r', '-z', from, to])).bytes.toString('latin1');
  return [...raw.matchAll(/:\d+ (\d+) \w+ (\w+) \w\0([^\0]+)\0/g)]
    .map(([, mode = '', id = '', path = '']) => ({ path, mode, id }))
    .filter(({ mode }) => mode !== SUBMODULE);
}

const ADVICE = 'Add generated files to .gitignore, or split the work.';

export function limitFiles(files: number) {
  if (files > LIMITS.changedFiles) {
    throw new Halt('oversized', `The work changes ${files} files; the limit is ${LIMITS.changedFiles}. ${ADVICE}`);
  }
}

/** Names each file, since `git add` would also convert those that nobody touched, and run inside submodules. */
async function record(workspace: Workspace, { modified, deleted }: Touched, added: string[]) {
  const index = await workspace.copyIndex();
  const update = async (flags: string[], paths: string[]) => {
    if (paths.length === 0) return;
    await workspace.git(['update-index', ...flags, '-z', '--stdin'], { index, input: toListing(paths) });
  };
  await update(['--force-remove'], deleted);
  await update(['--add', '--remove', '--replace'], [...modified, ...added]);
  return (await workspace.git(['write-tree'], { index })).text();
}

const sizeOf = (workspace: Workspace, paths: string[]) =>
  paths.reduce((bytes, path) => bytes + (statOf(workspace, path)?.size ?? 0), 0);

/** Bubblewrap makes an empty, read-only file to mount over, which stays if the sandbox is killed. */
function isPlaceholder(workspace: Workspace, path: string) {
  const stats = statOf(workspace, path);
  return stats !== undefined && stats.isFile() && stats.size === 0 && (stats.mode & 0o222) === 0;
}
