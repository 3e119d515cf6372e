import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { git, GitError } from '../../git/git.ts';
import { SUBMODULE_URLS, submodulesOf } from '../../git/submodules.ts';
import { copyLfsObjects } from '../../local/git/lfs-objects.ts';

interface CheckedOut {
  dir: string;
  url: string;
  commit: string;
}

/**
 * The submodules that a person has checked out, which may be private or out of the runner's reach.
 * The hosted copy of their repository serves those too. The runner fetches any other from its own URL.
 */
export async function localSubmodules(root: string) {
  const found = await checkedOutIn(root, 'HEAD');
  const urls = Object.fromEntries(found.map(({ url }) => [url, './']));
  return {
    runnerEnv: found.length > 0 ? { [SUBMODULE_URLS]: JSON.stringify(urls) } : undefined,
    async copyTo(gitDir: string) {
      for (const { dir, commit } of found) {
        if (!(await has(gitDir, commit))) {
          // No ref is made for them: the stand-in collects no garbage, and sends any commit that is asked for by id.
          const objects = (
            await git(['rev-parse', '--path-format=absolute', '--git-path', 'objects'], { cwd: dir })
          ).text();
          const env = {
            GIT_OBJECT_DIRECTORY: join(gitDir, 'objects'),
            GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(objects),
          };
          const pack = ['pack-objects', '--quiet', '--all', join(gitDir, 'objects/pack/pack')];
          await git(pack, { cwd: dir, env, input: `${commit}\n` });
        }
        await copyLfsObjects(dir, gitDir);
      }
    },
  };
}

async function checkedOutIn(cwd: string, tree: string): Promise<CheckedOut[]> {
  // An invalid `.gitmodules` is for the runner to report, as it would on GitHub.
  const submodules = await submodulesOf((args) => git(args, { cwd }), tree).catch((error: unknown) => {
    if (error instanceof GitError) return [];
    throw error;
  });
  const found: CheckedOut[] = [];
  for (const { path, url, commit, update } of submodules) {
    const dir = join(cwd, path);
    if (update !== 'none' && existsSync(join(dir, '.git')) && (await has(dir, commit)))
      found.push({ dir, url, commit }, ...(await checkedOutIn(dir, commit)));
  }
  return found;
}

const has = async (cwd: string, commit: string) =>
  (await git(['cat-file', '-e', commit], { cwd, allow: [1, 128] })).code === 0;
