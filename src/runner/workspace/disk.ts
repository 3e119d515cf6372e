import { statfs } from 'node:fs/promises';
import { DISK_FULL } from '../../schema/run-log.ts';
import { Halt } from '../result/halt.ts';

const MB = 1024 * 1024;
/** With less than this, no command can be blamed for failing. */
const LEAST_MB = 50;
/** Once a command has complained of the disk, even this little bears it out. */
const LOW_MB = 500;

export const fullDisk = (evidence: string) => new Halt('environment', `${DISK_FULL}\n\n${evidence}`);

/** Ends the order if the disk under this folder is full. `complaint` is a command's own word for that, if there is one. */
export async function haltIfDiskFull(folder: string, complaint?: string) {
  const { bavail, bsize, blocks } = await statfs(folder);
  const freeMb = Math.floor((bavail * bsize) / MB);
  // Some file systems report no size at all.
  if (blocks > 0 && freeMb < (complaint ? LOW_MB : LEAST_MB))
    throw fullDisk(`${freeMb} MB are free.\n${complaint ?? ''}`.trim());
}
