import type { Issue } from '../../github/issues.ts';
import type { Pull } from '../../github/pulls.ts';
import { record, type MutableJob } from '../../pipeline/ledger/job.ts';
import { pullOf } from '../../pipeline/ledger/ledger.ts';
import { evaluateMerge } from '../../pipeline/people/reviews.ts';
import type { Head } from '../../pipeline/steps/repo-operations.ts';
import { mergeReceipt } from '../../pipeline/tasks/ship.ts';
import type { Pass } from '../context.ts';
import type { LoadedJob } from '../open-jobs.ts';
import { ageOf } from '../timing.ts';
import { contains, hasDefaultBranchMoved } from './branch.ts';
import { observeCi } from './ci.ts';
import { personOf } from './person.ts';
import { observeReviews } from './reviews.ts';

/** Follows the job's pull request: its reviews, then whether it was merged, closed or reopened. */
export async function observePull(pass: Pass, job: MutableJob, pull: Pull): Promise<void> {
  const { ledger } = job;
  const { end } = ledger;
  if (end && end.how !== 'cancelled') return;
  if (pull.state === 'open' && wasClosed(job)) await revive(pass, job);

  if (pull.merged) await followMergedHead(pass, job, pull.headSha);
  if (!ledger.end) await observeReviews(pass, job, pull.number);

  if (pull.merged) {
    await observeCi(pass, job, pull.mergedAt);
    // A list does not say who merged.
    const { mergedBy, mergeCommit } = await pass.client.pull(pull.number);
    if (!mergeCommit) return void pass.unsettled.add(ledger.issue);
    const merger = mergedBy && (await personOf(pass, mergedBy));
    record(job, ...evaluateMerge(job, merger, await withCode(pass, mergeCommit)));
  } else if (pull.state === 'closed' && !ledger.end) {
    record(job, { type: 'ended', how: 'cancelled', cause: 'pull-closed' });
  }
}

const wasClosed = ({ ledger: { end } }: MutableJob) => end?.cause === 'pull-closed' || end?.cause === 'issue-closed';

/** Brings a cancelled job back, unless its issue or its pull request is closed. Returns whether it did. */
export async function revive({ client }: Pass, job: MutableJob): Promise<boolean> {
  const number = pullOf(job.ledger)?.id;
  const [issue, pull] = await Promise.all([client.issue(job.ledger.issue), number ? client.pull(number) : undefined]);
  const isOpen = issue?.state === 'open' && pull?.state !== 'closed';
  if (isOpen) record(job, { type: 'revived' });
  return isOpen;
}

/** A commit that cannot be fetched has code that matches no evidence. */
async function withCode({ mirror, remote }: Pass, commit: string): Promise<Head> {
  const isLost = (await mirror.fetchCommits(remote, [commit])).length > 0;
  return { commit, code: isLost ? commit : await mirror.codeTreeOf(commit) };
}

/** What counts is the head that was merged, which may not be the last one seen. */
async function followMergedHead(pass: Pass, job: MutableJob, commit: string): Promise<void> {
  const { head } = job.ledger;
  if (commit === head.commit) return;
  const { code } = await withCode(pass, commit);
  if (code !== head.code) record(job, { type: 'moved', by: 'person', commit, code });
}

export async function observeIssueState(pass: Pass, job: LoadedJob, issue: Issue | undefined): Promise<void> {
  const { ledger } = job;
  if (issue?.state === 'open' && wasClosed(job)) await revive(pass, job);
  const isOwedClosing = ledger.end?.how === 'shipped' && !ledger.published.has('close');
  if (issue?.state === 'closed' && isOwedClosing) record(job, { type: 'published', key: 'close' });
  if (issue?.state === 'open' || !ledger.start || ledger.end) return;

  // Merging closes the issue too, and that may be the first that is heard of it.
  await askAfterPull(pass, job);
  if (ledger.end || pass.unsettled.has(ledger.issue)) return;
  // The pass read git before the API, so a merge may have fallen between them.
  if (await hasDefaultBranchMoved(pass)) pass.unsettled.add(ledger.issue);
  else record(job, { type: 'ended', how: 'cancelled', cause: 'issue-closed' });
}

/** Reads the pull request itself. If git says it was merged and the API does not yet, the job waits for the API. */
export async function askAfterPull(pass: Pass, job: LoadedJob): Promise<void> {
  const { ledger } = job;
  const number = pullOf(ledger)?.id;
  if (!number) return;
  await observePull(pass, job, await pass.client.pull(number));
  if (ledger.end || !(await looksMerged(pass, job))) return;
  job.lookedMergedAt ??= pass.now.toISOString();
  // A squash that was pushed by hand leaves the pull request open for good.
  if (ageOf(job.lookedMergedAt, pass.now) > pass.timing.mergeLag)
    record(job, ...evaluateMerge(job, undefined, await withCode(pass, pass.defaultHead)));
  else pass.unsettled.add(ledger.issue);
}

export async function looksMerged(pass: Pass, { ledger }: MutableJob): Promise<boolean> {
  if (pass.defaultHead === ledger.base || !ledger.head.pushed) return false;
  const isEmpty = !ledger.head.hasRecords && ledger.head.code === (await pass.mirror.codeTreeOf(ledger.base));
  return !isEmpty && contains(pass, pass.defaultHead, ledger.head.commit);
}

/** Says so, once, if the merge queue has dropped a head that Slipway added to it. */
export async function observeQueue({ client }: Pass, job: MutableJob): Promise<void> {
  const { end, notices, head } = job.ledger;
  const since = mergeReceipt(job)?.queuedAt;
  const nodeId = pullOf(job.ledger)?.nodeId;
  const isTold = notices.some(({ notice }) => notice.about === 'dequeued' && notice.commit === head.commit);
  if (!since || !nodeId || end || isTold) return;
  const { isOpen, queuedAt, removal } = await client.queuePlace(nodeId);
  // A merge leaves the queue too.
  if (isOpen && !queuedAt && removal && removal.createdAt >= since && !/^merged?$/i.test(removal.reason))
    record(job, { type: 'noted', notice: { about: 'dequeued', commit: head.commit, reason: removal.reason } });
}
