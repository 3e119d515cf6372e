import { mkdir, mkdtemp, readdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { BUNDLE_REF } from '../schema/result.ts';
import { git, GitError, type GitOptions } from './git.ts';
import type { Mirror } from './mirror.ts';
import { ObjectReader } from './object-reader.ts';
import { checkPack } from './pack.ts';
import { SCRATCH } from './replace-file.ts';
import { checkExtent, WorkRefusal } from './work-extent.ts';

const MAX_HEADER_BYTES = 4096;
const HOST_FAULT =
  /No space left|quota exceeded|Out of memory|Cannot allocate|Too many open files|Input\/output error|Read-only file system|No such file|not a git repository/i;

/**
 * Takes the one commit of an untrusted bundle into the mirror. Nothing gets in until all of it has been checked.
 * What is no fault of the bundle is thrown, so that good work is tried again.
 */
export async function importWork(mirror: Mirror, bundle: Uint8Array, parent: string) {
  if (!(await mirror.objects.has(parent))) throw new Error(`The commit ${parent} has not been fetched.`);
  const quarantine = await mkdtemp(join(mirror.dir, SCRATCH, 'import-'));
  try {
    const { commit, pack } = splitBundle(Buffer.from(bundle.buffer, bundle.byteOffset, bundle.byteLength));
    await checkPack(pack);

    await mkdir(join(quarantine, 'pack'));
    const alone = { cwd: mirror.dir, env: { GIT_OBJECT_DIRECTORY: quarantine } };
    const joined = { ...alone, env: { ...alone.env, GIT_ALTERNATE_OBJECT_DIRECTORIES: 'objects' } };
    await indexPack(pack, joined);
    const tree = await checkHistory(commit, parent, alone);
    const base = await mirror.treeOf(parent);
    const reader = new ObjectReader(joined.cwd, joined.env);
    await checkExtent(reader, base, tree).finally(() => reader.close());

    // Git finds a pack by its index, so that goes last.
    const files = await readdir(join(quarantine, 'pack'));
    for (const file of files.toSorted((a, b) => Number(a.endsWith('.idx')) - Number(b.endsWith('.idx')))) {
      await rename(join(quarantine, 'pack', file), join(mirror.dir, 'objects/pack', file));
    }
    return { ok: true, commit } as const;
  } catch (error) {
    if (error instanceof WorkRefusal) return { ok: false, detail: error.message } as const;
    throw error;
  } finally {
    await rm(quarantine, { recursive: true, force: true });
  }
}

function splitBundle(bundle: Buffer) {
  const end = bundle.subarray(0, MAX_HEADER_BYTES).indexOf('\n\n');
  const [signature = '', ...lines] = bundle.toString('latin1', 0, end).split('\n');
  if (!/^# v[23] git bundle$/.test(signature)) throw new WorkRefusal('The work is not a git bundle.');
  const refs = lines.filter((line) => !/^[-@]/.test(line));
  const commit = new RegExp(`^([0-9a-f]{40}) ${BUNDLE_REF}$`).exec(refs.join('\n'))?.[1];
  if (!commit) throw new WorkRefusal(`The bundle must hold ${BUNDLE_REF} and no other ref.`);
  return { commit, pack: bundle.subarray(end + 2) };
}

async function indexPack(pack: Buffer, quarantine: GitOptions) {
  const args = ['index-pack', '--stdin', '--strict', '--fix-thin'];
  const { code, stderr } = await git(args, { ...quarantine, input: pack, allow: [128] });
  if (code === 0) return;
  if (HOST_FAULT.test(stderr)) throw new GitError(args, stderr);
  throw new WorkRefusal(`Git rejects the bundle's objects: ${stderr.slice(0, 1000)}`);
}

/** Returns the commit's tree. */
async function checkHistory(commit: string, parent: string, quarantine: GitOptions) {
  const objects = await git(
    ['cat-file', '--batch-all-objects', '--batch-check=%(objecttype) %(objectname)'],
    quarantine,
  );
  // Completing a thin pack may have copied the parent in.
  const commits = objects
    .text()
    .split('\n')
    .filter((line) => /^(commit|tag) /.test(line) && line !== `commit ${parent}`);
  if (commits.join() !== `commit ${commit}`) throw new WorkRefusal('The bundle must hold exactly one commit.');

  const text = (await git(['cat-file', 'commit', commit], quarantine)).bytes.toString('latin1', 0, MAX_HEADER_BYTES);
  const tree = new RegExp(`^tree (\\w+)\nparent ${parent}\nauthor `).exec(text)?.[1];
  if (!tree) throw new WorkRefusal(`The bundle's commit must have ${parent} as its only parent.`);
  return tree;
}
