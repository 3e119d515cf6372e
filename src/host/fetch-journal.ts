import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { JOURNAL_REF } from '../schema/names.ts';
import { openClone, remoteOf, type Clone } from './clone.ts';

const OBJECTS_ONLY = [
  '--no-write-fetch-head',
  '--refmap=',
  '--no-tags',
  '--no-prune',
  '--no-filter',
  '--no-recurse-submodules',
  '--no-auto-maintenance',
];

/** The journal of this clone, if its remote has one. Refs, FETCH_HEAD and shallowness stay as they were. */
export async function fetchJournal() {
  const clone = await openClone(process.cwd());
  const remote = await remoteOf(clone);
  const listed = (await clone.git('ls-remote', '--', remote, JOURNAL_REF)).split('\n').map((line) => line.split('\t'));
  const commit = listed.find(([, ref]) => ref === JOURNAL_REF)?.[0];
  if (!commit) return undefined;

  await fetchObjects(clone, remote, commit);
  return {
    /** The journal's newest commit. Its objects are in `gitDir`, though no ref names them. */
    commit,
    gitDir: clone.gitDir,
    async read(path: string) {
      const present = await clone.git('ls-tree', '--full-tree', commit, path);
      return present ? clone.git('cat-file', 'blob', `${commit}:${path}`) : undefined;
    },
  };
}

/** With no ref to say what the clone already has, a note does, so that only new facts are downloaded. */
async function fetchObjects(clone: Clone, remote: string, commit: string) {
  const note = join(clone.gitDir, 'slipway-journal');
  const last = await readFile(note, 'utf8').catch(() => '');
  const held = last !== '' && (await clone.succeeds('cat-file', '-e', `${last}^{tree}`));
  if (held && last === commit) return;

  await clone.git('fetch', ...OBJECTS_ONLY, ...(held ? [`--negotiation-tip=${last}`] : []), '--', remote, JOURNAL_REF);
  await writeFile(note, commit);
}
