import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { git } from '../../git/git.ts';
import { openClone, type Clone } from '../../host/clone.ts';
import { Config } from '../../schema/config.ts';
import { CONFIG_PATHS } from '../../schema/names.ts';
import { parseConfig } from '../../schema/parse/config.ts';
import type { Parsed } from '../../schema/problem.ts';

/** A person's repository, as far as it is committed. */
export interface Project extends Clone {
  config: Parsed<Config>;
}

export async function openProject(folder: string): Promise<Project> {
  const path = resolve(folder);
  if (!existsSync(`${path}/`))
    throw new Error(`There is no folder ${path}. Give --repo the folder of a git repository.`);
  const clone = await openClone(path);
  if (!(await clone.succeeds('rev-parse', '--verify', 'HEAD'))) {
    throw new Error(`${clone.root} has no commit yet. Make one: \`git commit --allow-empty -m Start\` will do.`);
  }
  return { ...clone, config: await committedConfig(clone) };
}

async function committedConfig({ root }: Clone): Promise<Parsed<Config>> {
  for (const path of CONFIG_PATHS) {
    const file = await git(['cat-file', 'blob', `HEAD:${path}`], { cwd: root, allow: [128] });
    if (file.code === 0) return parseConfig(path, file.bytes);
  }
  return { ok: true, value: Config.parse({}) };
}
