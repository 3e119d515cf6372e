import { pullOf } from '../../pipeline/ledger.ts';
import { keyOf } from '../../schema/hash.ts';
import { mayHoldCommand } from '../../schema/parse/command.ts';
import type { Pass } from '../site.ts';
import { ageOf } from '../timing.ts';
import { issueOfPull, type Listener, type Talk, type Tidings } from './talk.ts';
import { isLabelled } from './triggers.ts';

/** Sorts talk by job, leaving out what cannot matter, so that finished jobs are not even loaded. */
export async function sortByJob(pass: Pass, talk: Talk, listener: Listener): Promise<Map<number, Tidings>> {
  const { docket } = pass;
  const byJob = new Map(structuredClone(listener.backlog));
  const tidingsOf = (issue: number) => {
    const tidings = byJob.get(issue) ?? { commands: [] };
    byJob.set(issue, tidings);
    return tidings;
  };
  // Times are whole seconds and reads lag, so one that has just changed may hold more than it showed.
  const isStirring = (what: unknown[], updatedAt: string) =>
    listener.isNew(keyOf(what, updatedAt), updatedAt) || ageOf(updatedAt, pass.now) < pass.timing.readLag;

  for (const issue of talk.issues) {
    const { number, state, createdAt, updatedAt } = issue;
    const waiting = byJob.get(number);
    const isJustOpened =
      (listener.isNew(`opened:${number}`, updatedAt) && createdAt >= talk.since) || waiting?.isJustOpened;
    const hasChanged = isStirring([number, state, isLabelled(issue)], updatedAt);
    if (docket.loaded(number) || waiting || (state === 'open' && hasChanged))
      Object.assign(tidingsOf(number), { issue, isJustOpened });
  }

  for (const pull of talk.pulls.toReversed()) {
    const issue = issueOfPull(pull);
    const hasChanged = isStirring([pull.number, pull.state, pull.merged], pull.updatedAt);
    const job = issue === undefined ? undefined : docket.loaded(issue);
    const isOurs = job
      ? (hasChanged || talk.thorough) && pullOf(job.ledger)?.id === pull.number
      : hasChanged && pull.user.login === pass.identity.login;
    if (issue && isOurs) tidingsOf(issue).pull = pull;
  }

  for (const comment of talk.comments) {
    const { id, user, body, createdAt, updatedAt } = comment;
    const isFirstSight = listener.isNew(`comment:${id}`, updatedAt);
    const isEdited = createdAt !== updatedAt || pass.chatter.has(id);
    if (!isFirstSight || user.isBot || isEdited || !mayHoldCommand(body)) continue;
    tidingsOf(await jobOf(pass, talk, comment.issue)).commands.push(comment);
  }
  return byJob;
}

/** A comment on a job's pull request is about the job's issue. */
async function jobOf({ client, docket }: Pass, talk: Talk, number: number): Promise<number> {
  const open = docket.all.find(({ ledger }) => ledger.issue === number || pullOf(ledger)?.id === number);
  if (open) return open.ledger.issue;
  if (talk.issues.some((issue) => issue.number === number)) return number;
  const listed = talk.pulls.find((pull) => pull.number === number);
  const pull = listed ?? ((await client.issue(number))?.isPull ? await client.pull(number) : undefined);
  return (pull && issueOfPull(pull)) ?? number;
}
