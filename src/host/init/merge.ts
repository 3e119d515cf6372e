import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { git } from '../../git/git.ts';

/** `git merge-file` exits with the number of conflicts. */
const CONFLICT_COUNTS = Array.from({ length: 127 }, (_, index) => index + 1);

export const hasConflict = (text: string) => /^<{7} /m.test(text);

/** A person's file, with what changed between two of Slipway's versions of it. It keeps their line endings. */
export async function mergeEdits(versions: { yours: string; before: string; slipway: string }): Promise<string> {
  const cwd = await mkdtemp(join(tmpdir(), 'slipway-merge-'));
  try {
    for (const [name, text] of Object.entries(versions))
      await writeFile(join(cwd, name), text.replaceAll('\r\n', '\n'));
    const { bytes } = await git(['merge-file', '-p', 'yours', 'before', 'slipway'], { cwd, allow: CONFLICT_COUNTS });
    return versions.yours.includes('\r\n') ? bytes.toString().replaceAll('\n', '\r\n') : bytes.toString();
  } finally {
    await rm(cwd, { recursive: true });
  }
}
