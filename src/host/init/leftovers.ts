import { z } from 'zod';
import { COMMITTED_ACTION } from '../../schema/installed.ts';
import { parseJson } from '../../toolchains/common/manifests.ts';
import type { Worktree } from './worktree.ts';

const RECORD = '.github/slipway/installed.json';
const SCHEMA = '.github/slipway/config.schema.json';
const SCHEMA_LINE = /# yaml-language-server: \$schema=slipway\/config\.schema\.json\r?\n/;

/** What earlier releases recorded in the repository. `pristine` has each file as they wrote it. */
const EarlierRecord = z.object({
  os: z.enum(['macos', 'linux']),
  action: z.string(),
  pristine: z.record(z.string(), z.string()),
});

/** Without it, every file is taken to hold a person's edits. */
export const readEarlierRecord = (tree: Worktree) => EarlierRecord.safeParse(parseJson(tree.text(RECORD))).data;

/** Removes what earlier releases put in the repository, and nothing needs now. */
export async function removeLeftovers(tree: Worktree, configPath: string): Promise<void> {
  for (const path of [COMMITTED_ACTION, SCHEMA, RECORD]) await tree.remove(path);
  const config = tree.bytes(configPath).toString();
  if (SCHEMA_LINE.test(config)) await tree.write(configPath, config.replace(SCHEMA_LINE, ''));
}
