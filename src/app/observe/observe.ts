import type { Run } from '../../github/runs.ts';
import { redactSecrets } from '../../guards/secrets.ts';
import { record } from '../../pipeline/ledger/job.ts';
import { pullOf, routeOf } from '../../pipeline/ledger/ledger.ts';
import { holdWhile, isInDoubt } from '../../pipeline/ledger/waits.ts';
import { isWriter } from '../../pipeline/people/reviews.ts';
import { parseCommand } from '../../schema/parse/command.ts';
import type { Pass } from '../context.ts';
import type { LoadedJob } from '../open-jobs.ts';
import type { JobActivity } from './activity.ts';
import { branchRefOf, observePush } from './branch.ts';
import { observeNewHead } from './ci.ts';
import { handleCommand } from './commands.ts';
import { observeDrift } from './drift.ts';
import { observeIntegrity } from './integrity.ts';
import { personOf } from './person.ts';
import { askAfterPull, looksMerged, observeIssueState, observePull } from './pull.ts';
import { observeRuns, stopOrders } from './runs.ts';
import { observeTriggers } from './triggers.ts';
import { observeWorkflows } from './workflows.ts';

/** A job concludes nothing from a journal that is in doubt, or under a configuration that cannot be read. */
export const isSuspended = (pass: Pass, { ledger }: LoadedJob) =>
  pass.configProblems !== undefined || isInDoubt(ledger);

/** Turns what has happened to one job, on GitHub and in git, into facts. */
export async function observe(pass: Pass, job: LoadedJob, activity: JobActivity | undefined, runs: Run[] | undefined) {
  const { ledger } = job;
  const isLive = () => ledger.start !== undefined && !ledger.end;
  await observeIntegrity(pass, job);

  if (activity?.issue?.state === 'open' && !isInDoubt(ledger)) {
    await observeTriggers(pass, job, activity.issue, activity.isJustOpened ?? false);
  }
  const wasFollowed = isLive() && !isSuspended(pass, job);
  if (wasFollowed) await observeBranch(pass, job);
  if (!isSuspended(pass, job)) {
    if (activity?.pull && activity.pull.number === pullOf(ledger)?.id) await observePull(pass, job, activity.pull);
    if (activity?.issue) await observeIssueState(pass, job, activity.issue);
  }
  for (const comment of activity?.commands ?? []) {
    const source = `comment:${comment.id}`;
    if (ledger.heard.has(source)) continue;
    const person = await personOf(pass, comment.user);
    const command = isWriter(person) && parseCommand(await redactSecrets(comment.body));
    const { id, issue: on, createdAt: at } = comment;
    if (command) await handleCommand(pass, job, { source, comment: id, command, person, on, at });
  }

  if (isLive()) record(job, ...holdWhile(ledger, 'config', pass.configProblems));
  if (!isInDoubt(ledger)) await stopOrders(pass, job);
  if (isSuspended(pass, job)) return;
  if (runs) await observeRuns(pass, job, runs);
  if (isLive() && !pass.unsettled.has(ledger.issue)) {
    // A job that has just started, or come back, may find its branch changed.
    if (!wasFollowed) await observeBranch(pass, job);
    await observeDrift(pass, job);
    await observeWorkflows(pass, job);
    observeNewHead(job);
  }
}

async function observeBranch(pass: Pass, job: LoadedJob): Promise<void> {
  const { ledger } = job;
  const commit = pass.refs.get(branchRefOf(job));
  if (!routeOf(ledger)?.hasBranch) return;
  if (commit && commit !== ledger.head.commit) await observePush(pass, job, commit);
  if (!pullOf(ledger)) return;

  // Deleting the branch closes its pull request, and so does merging. The API may say so later than git does.
  const hasDefaultMoved = job.compared !== `${pass.defaultHead} ${ledger.head.commit}`;
  if (commit && !(hasDefaultMoved && (await looksMerged(pass, job)))) return;
  await askAfterPull(pass, job);
  if (!ledger.end) pass.unsettled.add(ledger.issue);
}
