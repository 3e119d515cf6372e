import type { NewFact } from '../../schema/fact.ts';
import { sprintOf, TaskId, taskOf } from '../../schema/task.ts';
import { currentFix } from '../graph/owners.ts';
import { needsRunner } from '../graph/task.ts';
import { record, type Job, type MutableJob } from '../ledger/job.ts';
import { ordersOf, ownedBy, routeOf, stateOf, waitsOf } from '../ledger/ledger.ts';
import { hold, holdsFor, lift, timedWaits } from '../ledger/waits.ts';
import { toProduce, toProve, type OrderRequest } from '../orders/request.ts';
import { closeIgnored } from '../people/waivers.ts';
import { firstHold } from '../stopping-rules/rules.ts';
import { isAtAlarm, isAtStop } from '../stopping-rules/spend.ts';
import { refusedRelease } from '../tasks/merge-check.ts';
import { excuses } from './excuses.ts';
import { gateFacts } from './gates.ts';
import { landingStep } from './landing.ts';
import { runLandingStep, runLocalStep } from './local-steps.ts';
import { hasReached, isStopped, progressOf, type JobProgress } from './progress.ts';
import { checksToRepeat } from './recheck.ts';
import type { RepoOperations } from './repo-operations.ts';

export interface AdvanceResult {
  progress: JobProgress;
  /** The orders that the job would like to run, within its limits. */
  requests: OrderRequest[];
  /** It is waiting for the repository's own CI, so it must be asked again. */
  watching: boolean;
}

/** Far more than any job takes in one pass. */
const MOST_TURNS = 5000;

/** Takes every step that needs neither a runner nor a person, until none is left. */
export async function advance(job: MutableJob, operations: RepoOperations): Promise<AdvanceResult> {
  for (let turns = 0; turns < MOST_TURNS; turns += 1) {
    const progress = progressOf(job);
    const { facts, requests, watching } = await turn(job, progress, operations);
    if (facts.length === 0) return { progress: progress, requests, watching };
    record(job, ...facts);
  }
  throw new Error(`The job never comes to rest. Its last fact is ${job.unsaved.at(-1)?.type}.`);
}

/** Stops at the first news, since any fact may change what comes next. */
async function turn(job: Job, progress: JobProgress, operations: RepoOperations) {
  const { ledger } = job;
  const requests: OrderRequest[] = [];
  let watching = false;
  const result = (facts: NewFact[]) => ({ facts, requests, watching });

  const localSteps = [
    () => closeIgnored(job),
    () => lift(expired(job, progress)),
    () => stopDropped(job, progress),
    () => abandonFix(job, progress),
    () => abandonRevision(job, progress),
    () => ending(job, progress),
    () => refusedRelease(job),
    () => excuses(job, progress),
    () => keepBranch(job, progress, operations),
    () => gateFacts(job, progress),
  ];
  for (const step of localSteps) {
    const facts = await step();
    if (facts.length > 0) return result(facts);
  }

  for (const step of progress.steps) {
    const { task } = step;
    if (step.kind === 'produce') {
      const checks = checksToRepeat(ledger, task);
      if (!checks) requests.push(toProduce(ledger, task, step.role));
      else if (!requests.some((other) => other.task === task)) requests.push(toProve(ledger, task, checks));
    } else if (step.kind === 'prove' && needsRunner(step.proof)) {
      requests.push(toProve(ledger, task, step.proof));
    } else {
      const facts = await runLocalStep(job, step, operations);
      if (facts === 'pending') watching = true;
      else if (facts.length > 0) return result(facts);
    }
  }

  const ready = progress.steps.filter(({ kind, task }) => kind === 'land' && task.delivers === 'code');
  const landing = isStopped(ledger, 'landing')
    ? undefined
    : landingStep(
        job,
        ready.map(({ task }) => task),
      );
  if (landing?.kind === 'check') requests.push(landing.request);
  else if (landing) return result(await runLandingStep(job, landing, operations));

  // What follows a job's end has limits of its own.
  const tripped = ledger.end ? undefined : firstHold(requests, job);
  return result(tripped ? hold(ledger, tripped) : []);
}

/** Waits that time, or a change of plan or budget, has made moot. */
function expired(job: Job, { tasks, done }: JobProgress) {
  const { ledger, now } = job;
  const isGone = (task?: TaskId) =>
    task !== undefined && taskOf(task).runs !== 'queue' && (done.has(task) || !tasks.some(({ id }) => id === task));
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

/** Nobody wants the work of a sprint that has left the plan, or of a fix with nothing left to mend. */
const stopDropped = ({ ledger }: Job, { tasks }: JobProgress): NewFact[] =>
  [...ledger.open.values()]
    .filter(({ task, stoppingSince }) => !stoppingSince && (sprintOf(task) || task === currentFix(ledger)))
    .filter(({ task }) => !tasks.some(({ id }) => id === task))
    .map(({ id }) => ({ type: 'stopping', order: id }));

/** The next fix takes the same id, and must not start from that work. */
function abandonFix({ ledger }: Job, { tasks }: JobProgress): NewFact[] {
  const task = currentFix(ledger);
  const { round, candidate } = stateOf(ledger, task);
  const isWanted = tasks.some(({ id }) => id === task) || ordersOf(ledger, task).length > 0;
  if (isWanted || !(round ?? candidate)) return [];
  return [
    { type: 'abandoned', task },
    { type: 'excused', task },
  ];
}

/** Nor does anyone want the new plan that its builder asked for. One that is already drafted goes to the gate. */
function abandonRevision({ ledger }: Job, { tasks }: JobProgress): NewFact[] {
  const fix = currentFix(ledger);
  const askers = ownedBy(ledger, 'plan').flatMap(({ raiser }) => (raiser === 'plan' ? [] : raiser));
  const isMoot = askers.length > 0 && askers.every((raiser) => raiser === fix) && !tasks.some(({ id }) => id === fix);
  const isDrafted = (ledger.planDraft?.seq ?? 0) > (stateOf(ledger, 'plan').landed?.seq ?? 0);
  if (!isMoot || isDrafted) return [];
  const orders = ordersOf(ledger, 'plan');
  if (orders.length > 0)
    return orders.filter(({ stoppingSince }) => !stoppingSince).map(({ id }) => ({ type: 'stopping', order: id }));
  return [
    { type: 'abandoned', task: 'plan' },
    { type: 'excused', task: 'plan' },
  ];
}

function ending({ ledger }: Job, { tasks, done }: JobProgress): NewFact[] {
  if (routeOf(ledger)?.hasBranch !== false || ledger.end || done.size < tasks.length) return [];
  return [
    { type: 'noted', notice: { about: 'evaluated' } },
    { type: 'ended', how: 'evaluated' },
  ];
}

/** Writes the records, removes them for shipping, and removes skip markers once it is CI's turn. */
async function keepBranch(job: Job, progress: JobProgress, operations: RepoOperations): Promise<NewFact[]> {
  const { ledger, config } = job;
  const { wanted, done } = progress;
  const isBranchInDoubt = holdsFor(ledger, 'push-refused', 'rewritten', 'records', 'journal', 'fault').length > 0;
  if (!routeOf(ledger)?.hasBranch || ledger.end || isBranchInDoubt) return [];
  if (ledger.unrecorded.size > 0) return [{ type: 'moved', by: 'records', ...(await operations.writeRecords(job)) }];

  if (!config.ship.records && ledger.head.hasRecords && hasReached(progress, 'ship'))
    return [{ type: 'moved', by: 'cleaning', ...(await operations.removeRecords(job)) }];

  const isCiDue = done.has('ship') || wanted.some((step) => step.kind === 'prove' && step.proof.kind === 'ci');
  return ledger.isMarked && isCiDue
    ? [{ type: 'moved', by: 'unmarking', ...(await operations.removeMarkers(job)) }]
    : [];
}
