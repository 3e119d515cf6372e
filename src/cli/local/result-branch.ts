import { git } from '../../git/git.ts';
import { copyLfsObjects } from '../../local/git/lfs-objects.ts';
import type { Ledger } from '../../pipeline/ledger/ledger.ts';
import type { LocalStack } from '../local-stack.ts';
import type { Project } from './project.ts';

const MOST_WORDS = 6;

const branchFor = (concept: string) =>
  `slipway/${(concept.toLowerCase().match(/[\p{L}\p{N}]{1,20}/gu) ?? ['job']).slice(0, MOST_WORDS).join('-')}`;

/**
 * Puts the job's work on a branch of the person's repository, and gives its name.
 * Git refuses to move a branch that is checked out or has commits of their own: the work then gets a new one.
 */
export async function deliverBranch(
  project: Project,
  { gitDir }: LocalStack,
  { start, head, recorded, history }: Ledger,
): Promise<string> {
  const quietly = ['--quiet', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules', '--no-auto-maintenance'];
  const fetch = (branch: string, force = '') => [
    'fetch',
    ...quietly,
    '--',
    gitDir,
    `${force}${head.commit}:refs/heads/${branch}`,
  ];
  await copyLfsObjects(gitDir, project.root);
  const usual = branchFor(start?.title ?? '');
  const tip = await project.git('for-each-ref', '--format=%(objectname)', `refs/heads/${usual}`);
  if (tip === head.commit) return usual;
  // Taking out the records, and after approval the skip markers, rewrites the job's own commits.
  const approved = history.findLast(({ proof }) => proof === 'approval')?.commit;
  const isUnder = async (former?: string) =>
    former && (await git(['merge-base', '--is-ancestor', tip, former], { cwd: gitDir, allow: [1, 128] })).code === 0;
  const isOutdated = tip && ((await isUnder(recorded)) || (await isUnder(approved)));
  if (await project.succeeds(...fetch(usual, isOutdated ? '+' : ''))) return usual;
  const spare = `${usual}-${head.commit.slice(0, 7)}`;
  await project.git(...fetch(spare));
  return spare;
}

/** Brings what the person has committed since the job began, such as a corrected configuration, to its copy. */
export async function catchUp(project: Project, { gitDir, clone }: LocalStack): Promise<void> {
  const branch = (await git(['symbolic-ref', 'HEAD'], { cwd: gitDir })).text();
  await copyLfsObjects(project.root, gitDir);
  // Git refuses once the job is merged there, or if they rewrote the branch. The job then stands as it is.
  await git(['push', '--no-verify', '--', clone, `${branch}:${branch}`], { cwd: project.root, allow: [1] });
}
