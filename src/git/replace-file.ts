import { randomUUID } from 'node:crypto';
import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Where unfinished files wait inside a git directory. */
export const SCRATCH = 'scratch';

/** Writes a file of a git directory whole or not at all, and takes no lock that a crash could leave behind. */
export function replaceFile(gitDir: string, path: string, content: string | Uint8Array) {
  const draft = join(gitDir, SCRATCH, randomUUID());
  const target = join(gitDir, path);
  for (const file of [draft, target]) mkdirSync(dirname(file), { recursive: true });
  writeFileSync(draft, content);
  renameSync(draft, target);
}
