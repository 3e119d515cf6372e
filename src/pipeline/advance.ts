import type { News } from '../schema/fact.ts';
import { perform, performLanding } from './chores.ts';
import { excuses } from './excuses.ts';
import { gateNews } from './gates.ts';
import { record, type Draft, type Job } from './job.ts';
import { LANDING, landingStep } from './landing.ts';
import { waitsOf } from './ledger.ts';
import { firstLimit } from './limits/limits.ts';
import { isAtAlarm, isAtStop } from './limits/spend.ts';
import { isStopped, outlook, type Outlook } from './outlook.ts';
import { checksToRepeat } from './recheck.ts';
import { toProduce, toProve, type Request } from './request.ts';
import { needsRunner, sprintOf } from './task.ts';
import { refusedRelease } from './tasks/merge-check.ts';
import { hold, holdsFor, lift, timedWaits } from './waits.ts';
import type { Workshop } from './workshop.ts';

export interface Advanced {
  outlook: Outlook;
  /** The orders that the job would like to run, within its limits. */
  requests: Request[];
  /** It is waiting for the repository's own CI, so it must be asked again. */
  watching: boolean;
}

/** Far more than any job takes in one pass. */
const MOST_TURNS = 5000;

/** Takes every step that needs neither a runner nor a person, until none is left. */
export async function advance(job: Draft, workshop: Workshop): Promise<Advanced> {
  for (let turns = 0; turns < MOST_TURNS; turns += 1) {
    const view = outlook(job);
    const { news, requests, watching } = await turn(job, view, workshop);
    if (news.length === 0) return { outlook: view, requests, watching };
    record(job, ...news);
  }
  throw new Error(`The job never comes to rest. Its last fact is ${job.unsaved.at(-1)?.type}.`);
}

/** Stops at the first news, since any fact may change what comes next. */
async function turn(job: Job, view: Outlook, workshop: Workshop) {
  const { ledger } = job;
  const requests: Request[] = [];
  let watching = false;
  const result = (news: News[]) => ({ news, requests, watching });

  const chores = [
    () => lift(expired(job, view)),
    () => stopDropped(job, view),
    () => ending(job, view),
    () => refusedRelease(job),
    () => excuses(job, view),
    () => keepBranch(job, view, workshop),
    () => gateNews(job, view),
  ];
  for (const chore of chores) {
    const news = await chore();
    if (news.length > 0) return result(news);
  }

  for (const step of view.steps) {
    const { task } = step;
    if (step.kind === 'produce') {
      const checks = checksToRepeat(ledger, task);
      if (!checks) requests.push(toProduce(ledger, task, step.role));
      else if (!requests.some((other) => other.task === task)) requests.push(toProve(ledger, task, checks));
    } else if (step.kind === 'prove' && needsRunner(step.proof)) {
      requests.push(toProve(ledger, task, step.proof));
    } else {
      const news = await perform(job, step, workshop);
      if (news === 'pending') watching = true;
      else if (news.length > 0) return result(news);
    }
  }

  const ready = view.steps.filter(({ kind, task }) => kind === 'land' && task.delivers === 'code');
  const landing = isStopped(ledger, LANDING)
    ? undefined
    : landingStep(
        job,
        ready.map(({ task }) => task),
      );
  if (landing?.kind === 'check') requests.push(landing.request);
  else if (landing) return result(await performLanding(job, landing, workshop));

  // What follows a job's end has limits of its own.
  const tripped = ledger.end ? undefined : firstLimit(requests, job);
  return result(tripped ? hold(ledger, tripped) : []);
}

/** Waits that time, or a change of plan or budget, has made moot. */
function expired(job: Job, { tasks, done }: Outlook) {
  const { ledger, now } = job;
  const isGone = (task?: string) =>
    task !== undefined && task !== LANDING && (done.has(task) || !tasks.some(({ id }) => id === task));
  return [
    ...timedWaits(ledger).filter(({ until }) => new Date(until) <= now),
    ...waitsOf(ledger, 'hold').filter(({ task }) => isGone(task)),
    ...holdsFor(ledger, 'stop').filter(() => !isAtStop(job)),
    ...holdsFor(ledger, 'alarm').filter(() => !isAtAlarm(job)),
    ...waitsOf(ledger, 'decision').filter(
      ({ task, finding }) => isGone(task) || ledger.findings.get(finding)?.state !== 'asking',
    ),
  ];
}

/** Nobody wants the work of a sprint that has left the plan. */
const stopDropped = ({ ledger }: Job, { tasks }: Outlook): News[] =>
  [...ledger.open.values()]
    .filter(({ task, stoppingSince }) => !stoppingSince && sprintOf(task) && !tasks.some(({ id }) => id === task))
    .map(({ id }) => ({ type: 'stopping', order: id }));

function ending({ ledger }: Job, { tasks, done }: Outlook): News[] {
  if (ledger.route !== 'eval' || ledger.end || done.size < tasks.length) return [];
  return [
    { type: 'noted', notice: { about: 'evaluated' } },
    { type: 'ended', how: 'evaluated' },
  ];
}

/** Writes the records, removes them for shipping, and removes skip markers once it is CI's turn. */
async function keepBranch(job: Job, { wanted, done }: Outlook, workshop: Workshop): Promise<News[]> {
  const { ledger, config } = job;
  const isBranchInDoubt = holdsFor(ledger, 'push-refused', 'rewritten', 'records', 'journal', 'fault').length > 0;
  if (!ledger.start || ledger.end || ledger.route === 'eval' || isBranchInDoubt) return [];
  if (ledger.unrecorded.size > 0) return [{ type: 'moved', by: 'records', ...(await workshop.writeRecords(job)) }];

  const isShipping = done.has('ship') || wanted.some(({ task }) => task.id === 'ship');
  if (!config.ship.records && ledger.head.hasRecords && isShipping)
    return [{ type: 'moved', by: 'cleaning', ...(await workshop.removeRecords(job)) }];

  const isCiDue = done.has('ship') || wanted.some((step) => step.kind === 'prove' && step.proof.kind === 'ci');
  return ledger.isMarked && isCiDue ? [{ type: 'moved', by: 'unmarking', ...(await workshop.removeMarkers(job)) }] : [];
}
