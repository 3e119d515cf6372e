import { constants, existsSync } from 'node:fs';
import { copyFile, mkdir, readdir, rename } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { git } from '../../git/git.ts';
import { objectPath, Pointer } from '../../schema/lfs.ts';

/** Gives one repository on this machine the LFS objects that another has. */
export async function copyLfsObjects(from: string, to: string) {
  const source = await storageOf(from);
  const files = await readdir(join(source, 'objects'), { recursive: true }).catch(() => []);
  const oids = files.map((file) => basename(file)).filter((name) => Pointer.shape.oid.safeParse(name).success);
  if (oids.length === 0) return;
  const target = await storageOf(to);
  for (const oid of oids) {
    const file = join(target, objectPath(oid));
    if (existsSync(file)) continue;
    await mkdir(dirname(file), { recursive: true });
    await copyFile(join(source, objectPath(oid)), `${file}.part`, constants.COPYFILE_FICLONE);
    await rename(`${file}.part`, file);
  }
}

async function storageOf(cwd: string) {
  const [gitDir, storage] = await Promise.all([
    git(['rev-parse', '--path-format=absolute', '--git-common-dir'], { cwd }),
    git(['config', 'lfs.storage'], { cwd, allow: [1] }),
  ]);
  return resolve(gitDir.text(), storage.text() || 'lfs');
}
