import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { GitError } from '../../git/git.ts';
import { sha256 } from '../../schema/hash.ts';
import { formatPointer, objectPath, parsePointer, type Pointer } from '../../schema/lfs.ts';
import { Halt } from '../result/halt.ts';
import { toListing } from './listing.ts';
import type { Store } from './store.ts';
import type { Difference } from './survey.ts';

export const LFS_FILTER = { 'filter.lfs.process': 'git-lfs filter-process', 'filter.lfs.required': 'true' };

const MISSING = "This repository uses Git LFS, and git-lfs is not on the runner's PATH. Install it there.";

/**
 * Downloads a commit's LFS objects to the cache, if it has an LFS pattern.
 * They come from the repository's own server: of `.lfsconfig`, only the choice of files counts.
 */
export async function fetchLfs(store: Store, commit: string) {
  if (!(await hasPattern(store, commit))) return undefined;
  const version = await store.git(['lfs', 'version'], { allow: [1, 128] });
  if (version.code !== 0) throw new Halt('environment', `${MISSING}\n\n${version.stderr}`);

  const { mirror } = await store.separate(['lfs']);
  const storage = join(mirror, 'lfs');
  const chosen = async (key: string) =>
    (await store.git(['config', '--no-includes', '--blob', `${commit}:.lfsconfig`, key], { allow: [1, 128] })).text();
  const common = {
    'lfs.storage': storage,
    'lfs.fetchinclude': await chosen('lfs.fetchinclude'),
    'lfs.fetchexclude': await chosen('lfs.fetchexclude'),
    'lfs.skipdownloaderrors': 'false',
  };
  // Git takes any name under `localhost` for loopback. Git LFS would ask DNS.
  const url = store.source.remote.url.replace(/^(\w+:\/\/)[\w.-]+\.localhost(?=[:/])/, '$1127.0.0.1');
  // The store has no files and no HEAD, so git-lfs finds no `.lfsconfig` there.
  const download = [...asFlags({ ...common, 'remote.origin.url': url }), 'lfs', 'fetch', 'origin', commit];
  const remote = { ...store.source.remote, url: url.endsWith('.git') ? url : `${url}.git` };
  await store.online(download, {}, remote).catch((error: unknown) => {
    if (!(error instanceof GitError)) throw error;
    const advice = 'Push the missing ones, or leave them out with `lfs.fetchexclude` in `.lfsconfig`.';
    throw new Halt('environment', `The LFS objects of ${url} cannot be downloaded. ${advice}\n\n${error.stderr}`);
  });

  return {
    /** Git LFS finds the objects in here, if a repository borrows from it. */
    mirror,
    /** For a git that writes files. Among files there may be an `.lfsconfig`, so it is given no server at all. */
    flags: asFlags({ ...common, ...LFS_FILTER, 'lfs.url': 'file:///dev/null' }),
    read: ({ oid }: Pointer) => readFile(join(storage, objectPath(oid))).catch(() => undefined),
  };
}
export type Lfs = Awaited<ReturnType<typeof fetchLfs>>;

async function hasPattern(store: Store, commit: string) {
  const search = [
    'grep',
    '-qE',
    '^[^#]*[[:space:]]filter=lfs([[:space:]]|$)',
    commit,
    '--',
    ':(glob)**/.gitattributes',
  ];
  return (await store.git(search, { allow: [1], env: { GIT_LITERAL_PATHSPECS: '0' } })).code === 0;
}

const asFlags = (settings: Record<string, string>) =>
  Object.entries(settings).flatMap(([key, value]) => ['-c', `${key}=${value}`]);

/**
 * Pointers for those files of an index that fall under an LFS pattern. This needs no git-lfs, so that work which brings
 * a repository's first pattern is not lost for lack of it.
 */
export async function toPointers(store: Store, index: string, changes: Difference[]) {
  const files = [...new Map(changes.map((file) => [file.path, file])).values()];
  const { bytes } = await store.git(['check-attr', '--cached', '-z', '--stdin', 'filter'], {
    input: toListing(files.map(({ path }) => path)),
    env: { GIT_INDEX_FILE: index },
  });
  // Each answer is a path, the attribute's name and its value.
  const answers = bytes.toString('latin1').split('\0');
  const converted = [];
  for (const file of files.filter(({ mode }, at) => mode.startsWith('100') && answers[at * 3 + 2] === 'lfs')) {
    const content = await store.objects.blob(file.id);
    if (content.length === 0 || parsePointer(content)) continue;
    const oid = sha256(content);
    converted.push({
      ...file,
      id: store.objects.writeBlob(formatPointer({ oid, size: content.length })),
      oid,
      content,
    });
  }
  return converted;
}
