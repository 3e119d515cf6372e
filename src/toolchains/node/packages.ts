import { posix } from 'node:path';
import picomatch from 'picomatch';
import { z } from 'zod';
import { LIMITS } from '../../schema/limits.ts';
import { readYaml } from '../../schema/parse/yaml.ts';
import type { ProjectFiles } from '../toolchain.ts';

const Globs = z.array(z.string());
const Listed = z.object({ packages: Globs.default([]) }).transform(({ packages }) => packages);
const PackageJson = z.object({
  name: z.string().optional(),
  packageManager: z.string().default(''),
  // A comment may be kept among them, as a list.
  scripts: z.record(z.string(), z.string().catch('')).default({}),
  workspaces: z.union([Globs, Listed]).default([]),
});
export type Package = z.infer<typeof PackageJson>;

const PNPM_WORKSPACE = 'pnpm-workspace.yaml';

export function readPackage(tree: ProjectFiles, file: string): Package {
  try {
    return PackageJson.parse(JSON.parse(tree.text(file)));
  } catch (cause) {
    throw new Error(`${file} is not valid. Repair it, then run \`slipway init\` again.`, { cause });
  }
}

/** The packages of the workspace, without its root. */
export function readMembers(tree: ProjectFiles, root: Package): Package[] {
  const globs = tree.has(PNPM_WORKSPACE) ? pnpmGlobs(tree) : root.workspaces;
  const excluded = globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1));
  const folders = globs
    .filter((glob) => !glob.startsWith('!'))
    .flatMap((glob) => matching(tree, '.', posix.normalize(glob).split('/')));
  return [...new Set(folders)]
    .filter((folder) => folder !== '.' && !picomatch.isMatch(folder, excluded))
    .map((folder) => `${folder}/package.json`)
    .filter(tree.has)
    .map((file) => readPackage(tree, file));
}

function pnpmGlobs(tree: ProjectFiles): string[] {
  const yaml = readYaml(PNPM_WORKSPACE, tree.bytes(PNPM_WORKSPACE), LIMITS.configBytes);
  const globs = yaml.ok ? Listed.safeParse(yaml.value.data).data : undefined;
  if (!globs) throw new Error(`${PNPM_WORKSPACE} is not valid. Repair it, then run \`slipway init\` again.`);
  return globs;
}

function matching(tree: ProjectFiles, folder: string, [segment, ...rest]: string[]): string[] {
  if (!segment || segment === '.') return [folder];
  const entries = tree
    .list(folder)
    .filter((path) => !path.endsWith('node_modules') && picomatch.isMatch(posix.basename(path), segment));
  return segment === '**'
    ? [...matching(tree, folder, rest), ...entries.flatMap((path) => matching(tree, path, [segment, ...rest]))]
    : entries.flatMap((path) => matching(tree, path, rest));
}
