import { unless } from '../../github/errors.ts';
import type { Pull } from '../../github/pulls.ts';
import { pullOf } from '../../pipeline/ledger/ledger.ts';
import { progressOf } from '../../pipeline/steps/progress.ts';
import type { CheckRun } from '../../schema/check-run.ts';
import { foreignCheck, queuedCheck } from '../../views/check-runs/required-check.ts';
import type { Pass } from '../context.ts';
import { issueOfPull } from '../observe/activity.ts';
import { contains } from '../observe/branch.ts';
import { requiredCheckOn } from '../observe/integrity.ts';
import { isForeign } from './foreign.ts';

/** GitHub keeps a branch for each entry of a merge queue: `<base>/pr-<number>-<the commit before it>`. */
export const QUEUE_REFS = 'refs/heads/gh-readonly-queue/';

/** Reports the required check on each commit of a merge queue, which would otherwise wait for it in vain. */
export async function checkQueuedCommits(pass: Pass): Promise<void> {
  const { client, mirror, refs } = pass;
  const entries: { commit: string; check: CheckRun | undefined }[] = [];
  for (const [ref, commit] of refs) {
    const number = ref.startsWith(QUEUE_REFS) && /\/pr-(\d+)-\w+$/.exec(ref)?.[1];
    const pull = number && (await unless([404], client.pull(Number(number))));
    if (pull && pull.state === 'open') entries.push({ commit, check: await checkFor(pass, pull, commit) });
  }

  const doubted = entries.filter(({ check }) => check?.conclusion !== 'success');
  for (const { commit, check } of entries) {
    if (!check) continue;
    // A queue may merge all that is ahead of one green commit.
    const ahead = await Promise.all(doubted.map((other) => mirror.isAncestor(other.commit, commit)));
    const wanted = check.conclusion === 'success' && ahead.includes(true) ? queuedCheck('waiting') : check;
    const shown = await requiredCheckOn(pass, commit);
    if (shown?.title === wanted.title) continue;
    await (shown && !shown.conclusion ? client.updateCheck(shown.id, wanted) : client.createCheck(commit, wanted));
  }
}

/** Nothing, while this pass cannot tell. */
async function checkFor(pass: Pass, pull: Pull, commit: string): Promise<CheckRun | undefined> {
  if (isForeign(pass, pull)) return foreignCheck();
  const issue = issueOfPull(pull);
  if (issue && (pass.unsettled.has(issue) || pass.broken.has(issue))) return undefined;
  const job = issue && pass.openJobs.loaded(issue);
  const isApproved =
    job &&
    !job.ledger.end &&
    pullOf(job.ledger)?.id === pull.number &&
    job.ledger.head.commit === pull.headSha &&
    progressOf(job).approved &&
    (await contains(pass, commit, pull.headSha));
  return queuedCheck(isApproved ? 'approved' : 'unapproved');
}
