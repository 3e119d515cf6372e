import { lstatSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { z } from 'zod';
import { isProtected } from '../../guards/paths.ts';
import { orNothing } from '../../schema/or-nothing.ts';
import { writesFiles, type Role } from '../../schema/role.ts';
import { isWithin } from '../sandbox/paths.ts';

const FileUse = z.object({
  tool_name: z.enum(['Read', 'Edit', 'Write']),
  input: z.looseObject({ file_path: z.string().refine(isAbsolute) }),
});

const REFUSAL = {
  behavior: 'deny',
  message: 'Slipway does not allow this. Use Read, Edit and Write on files in the workspace and in $TMPDIR.',
} as const;

/**
 * Answers when Claude Code asks whether it may use a tool. It asks about files such as `.npmrc`, which a contract may name.
 * The sandbox does not cover the file tools, so whatever is in doubt is refused.
 */
export function permissionFor(question: unknown, role: Role, folders: { workspace: string; tmp: string }) {
  const use = FileUse.safeParse(question).data;
  if (!use || (use.tool_name !== 'Read' && !writesFiles(role))) return REFUSAL;
  const path = orNothing(() => realPathOf(resolve(use.input.file_path)));
  // A command could swap one of the folders itself for a link, so only their parents are resolved.
  const isInside = (folder: string) => {
    const root = orNothing(() => join(realpathSync.native(dirname(folder)), basename(folder)));
    return path && root && isWithin(path, root) && !isProtected(relative(root, path));
  };
  if (!isInside(folders.workspace) && !isInside(folders.tmp)) return REFUSAL;
  return { behavior: 'allow', updatedInput: { ...use.input, file_path: path } } as const;
}

/** Where a file is, or would be once written. Throws on a link that leads nowhere. */
function realPathOf(path: string): string {
  const exists = lstatSync(path, { throwIfNoEntry: false });
  return exists ? realpathSync.native(path) : join(realPathOf(dirname(path)), basename(path));
}
