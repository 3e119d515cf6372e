import { lstatSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { LIMITS } from '../../schema/limits.ts';
import { RECORDS_ROOT } from '../../schema/names.ts';
import { Halt } from '../halt.ts';
import { CLUTTER, clutterBeside } from './clutter.ts';
import { fromListing, listed, pathIn, SUBMODULE, toListing } from './listing.ts';
import type { Workspace } from './workspace.ts';

/** The files of a workspace at one moment. */
export interface Survey {
  tree: string;
  /** Files, and nested repositories (with a final slash), that the commit does not have. */
  untracked: ReadonlySet<string>;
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

export const untouched = (workspace: Workspace): Survey => ({ tree: workspace.tree, untracked: new Set() });

/** The tracked files only. */
export async function surveyTracked(workspace: Workspace): Promise<Survey> {
  const { index } = await freshIndex(workspace);
  return { tree: await record(workspace, index, []), untracked: new Set() };
}

/** All files that could be work. With `before`, what is new since then is held to the limits before any of it is read. */
export async function surveyAll(workspace: Workspace, expected: Expectations, before?: Survey): Promise<Survey> {
  const { index, tracked } = await freshIndex(workspace);
  const source = [...tracked, ...expected.deliverables.map(listed)];
  const list = async () => {
    const excludes = [...CLUTTER, `/${RECORDS_ROOT}`].map((pattern) => `--exclude=${pattern}`);
    const others = fromListing(
      await workspace.git(['ls-files', '-z', '--others', '--exclude-standard', ...excludes], { index }),
    );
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
    const modified = fromListing(
      await workspace.git(['diff-files', '-z', '--name-only', '--ignore-submodules'], { index }),
    );
    const added = untracked.filter((path) => !before.untracked.has(path));
    limitFiles(added.length);
    limitBytes(sizeOf(workspace, [...added, ...modified]));
  }

  const files = [...untracked.filter((path) => !path.endsWith('/')), ...expected.forced.map(listed)];
  return { tree: await record(workspace, index, files), untracked: new Set(untracked) };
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

function limitBytes(bytes: number) {
  if (bytes > LIMITS.resultBytes) {
    throw new Halt('oversized', `The work is over the limit of ${LIMITS.resultBytes / 1024 ** 2} MB. ${ADVICE}`);
  }
}

async function freshIndex(workspace: Workspace) {
  const index = await workspace.copyIndex();
  const rows = fromListing(await workspace.git(['ls-files', '-z', '--stage'], { index }));
  // Git would otherwise run inside a submodule's folder, on a `.git` that an agent made.
  const submodules = rows.filter((row) => row.startsWith(SUBMODULE)).map(pathIn);
  if (submodules.length > 0) {
    await workspace.git(['update-index', '--skip-worktree', '-z', '--stdin'], { index, input: toListing(submodules) });
  }
  return { index, tracked: rows.map(pathIn) };
}

async function record(workspace: Workspace, index: string, files: string[]) {
  await workspace.git(['add', '--update'], { index });
  if (files.length > 0) {
    await workspace.git(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], {
      index,
      input: toListing(files),
    });
  }
  return (await workspace.git(['write-tree'], { index })).text();
}

const onDisk = ({ dir }: Workspace, path: string) => Buffer.from(`${listed(dir)}/${path}`, 'latin1');

function statOf(workspace: Workspace, path: string) {
  try {
    return lstatSync(onDisk(workspace, path));
  } catch {
    return undefined;
  }
}

const sizeOf = (workspace: Workspace, paths: string[]) =>
  paths.reduce((bytes, path) => bytes + (statOf(workspace, path)?.size ?? 0), 0);

/** Bubblewrap makes an empty, read-only file to mount over, which stays if the sandbox is killed. */
function isPlaceholder(workspace: Workspace, path: string) {
  const stats = statOf(workspace, path);
  return stats !== undefined && stats.isFile() && stats.size === 0 && (stats.mode & 0o222) === 0;
}
