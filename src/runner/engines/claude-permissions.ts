import { lstatSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { z } from 'zod';
import { isProtected } from '../../guards/paths.ts';
import { orNothing } from '../../schema/or-nothing.ts';
import { writesFiles, type Role } from '../../schema/role.ts';
import { isWithin } from '../sandbox/paths.ts';

const Question = z.union([
  z.object({ tool_name: z.enum(['Read', 'Edit', 'Write']), input: z.looseObject({ file_path: z.string() }) }),
  // Only a command can delete or rename a file. Once allowed, it still runs in the sandbox.
  z.object({
    tool_name: z.literal('Bash'),
    input: z.object({ command: z.string(), timeout: z.number().optional() }),
    decision_reason: z.string().endsWith('which is a sensitive file.'),
  }),
]);

const REFUSAL = {
  behavior: 'deny',
  message: 'Slipway does not allow this. Use Read, Edit and Write on files in the workspace and in $TMPDIR.',
} as const;

interface Folders {
  workspace: string;
  tmp: string;
}

/**
 * Answers when Claude Code asks whether it may use a tool. It asks about files such as `.npmrc`, which a contract may name.
 * The sandbox does not cover the file tools, so whatever is in doubt is refused.
 */
export function permissionFor(question: unknown, role: Role, folders: Folders) {
  const use = Question.safeParse(question).data;
  if (!use || (use.tool_name !== 'Read' && !writesFiles(role))) return REFUSAL;
  const allow = (updatedInput: object) => ({ behavior: 'allow', updatedInput }) as const;
  if (use.tool_name === 'Bash')
    return use.input.command.split(/[\s'"<>;&|()=]/).some(isProtected) ? REFUSAL : allow(use.input);
  const path = orNothing(() => allowedPath(use.input.file_path, folders));
  return path ? allow({ ...use.input, file_path: path }) : REFUSAL;
}

function allowedPath(given: string, { workspace, tmp }: Folders) {
  if (!isAbsolute(given)) return undefined;
  const path = realPathOf(resolve(given));
  // A command could swap one of the folders itself for a link, so only their parents are resolved.
  const roots = [workspace, tmp].map((folder) => join(realpathSync.native(dirname(folder)), basename(folder)));
  return roots.some((root) => isWithin(path, root) && !isProtected(relative(root, path))) ? path : undefined;
}

/** Where a file is, or would be once written. Throws on a link that leads nowhere. */
function realPathOf(path: string): string {
  const exists = lstatSync(path, { throwIfNoEntry: false });
  return exists ? realpathSync.native(path) : join(realPathOf(dirname(path)), basename(path));
}
