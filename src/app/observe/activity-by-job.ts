import { pullOf } from '../../pipeline/ledger/ledger.ts';
import { keyOf } from '../../schema/hash.ts';
import { mayHoldCommand } from '../../schema/parse/command.ts';
import type { Pass } from '../context.ts';
import { ageOf } from '../timing.ts';
import { issueOfPull, type ActivityCursor, type JobActivity, type RecentActivity } from './activity.ts';
import { isLabelled } from './triggers.ts';

/** Sorts activity by job, leaving out what cannot matter, so that finished jobs are not even loaded. */
export async function sortByJob(
  pass: Pass,
  activity: RecentActivity,
  cursor: ActivityCursor,
): Promise<Map<number, JobActivity>> {
  const { openJobs } = pass;
  const byJob = new Map(structuredClone(cursor.backlog));
  const activityOf = (issue: number) => {
    const own = byJob.get(issue) ?? { commands: [] };
    byJob.set(issue, own);
    return own;
  };
  // Times are whole seconds and reads lag, so one that has just changed may hold more than it showed.
  const mayHaveChanged = (what: unknown[], updatedAt: string) =>
    cursor.isNew(keyOf(what, updatedAt), updatedAt) || ageOf(updatedAt, pass.now) < pass.timing.readLag;

  for (const issue of activity.issues) {
    const { number, state, createdAt, updatedAt } = issue;
    const waiting = byJob.get(number);
    const isJustOpened =
      (cursor.isNew(`opened:${number}`, updatedAt) && createdAt >= activity.since) || waiting?.isJustOpened;
    const hasChanged = mayHaveChanged([number, state, isLabelled(issue)], updatedAt);
    if (openJobs.loaded(number) || waiting || (state === 'open' && hasChanged))
      Object.assign(activityOf(number), { issue, isJustOpened });
  }

  for (const pull of activity.pulls.toReversed()) {
    const issue = issueOfPull(pull);
    const hasChanged = mayHaveChanged([pull.number, pull.state, pull.merged], pull.updatedAt);
    const job = issue === undefined ? undefined : openJobs.loaded(issue);
    const isOurs = job
      ? (hasChanged || activity.thorough) && pullOf(job.ledger)?.id === pull.number
      : hasChanged && pull.user.login === pass.identity.login;
    if (issue && isOurs) activityOf(issue).pull = pull;
  }

  for (const comment of activity.comments) {
    const { id, user, body, createdAt, updatedAt } = comment;
    const isFirstSight = cursor.isNew(`comment:${id}`, updatedAt);
    const isEdited = createdAt !== updatedAt || pass.nonCommandComments.has(id);
    if (!isFirstSight || user.isBot || isEdited || !mayHoldCommand(body)) continue;
    activityOf(await jobOf(pass, activity, comment.issue)).commands.push(comment);
  }
  return byJob;
}

/** A comment on a job's pull request is about the job's issue. */
async function jobOf({ client, openJobs }: Pass, activity: RecentActivity, number: number): Promise<number> {
  const open = openJobs.all.find(({ ledger }) => ledger.issue === number || pullOf(ledger)?.id === number);
  if (open) return open.ledger.issue;
  if (activity.issues.some((issue) => issue.number === number)) return number;
  const listed = activity.pulls.find((pull) => pull.number === number);
  const pull = listed ?? ((await client.issue(number))?.isPull ? await client.pull(number) : undefined);
  return (pull && issueOfPull(pull)) ?? number;
}
