import type { Run } from '../../github/runs.ts';
import { record, type MutableJob } from '../../pipeline/ledger/job.ts';
import type { OrderState } from '../../pipeline/ledger/ledger.ts';
import { hasReportedOffline } from '../../pipeline/ledger/waits.ts';
import { releaseOf } from '../../pipeline/tasks/merge-check.ts';
import { taskOf } from '../../schema/task.ts';
import type { Pass } from '../context.ts';
import { ageOf, type Timing } from '../timing.ts';
import { collect, deliver, failure } from './results.ts';

/** Runs are looked for from a little before the order, since GitHub's clock is not ours. */
export const earliestRunOf = ({ at }: OrderState, { clockSkew }: Timing) => new Date(Date.parse(at) - clockSkew);

export async function listRuns({ client, openJobs, timing }: Pass): Promise<Run[]> {
  const bound = openJobs.all.flatMap(({ ledger }) => [...ledger.open.values()].filter(({ binding }) => binding));
  const [oldest] = bound.toSorted((a, b) => a.at.localeCompare(b.at));
  return oldest ? client.runs(earliestRunOf(oldest, timing)) : [];
}

/** The watchdog. An order is closed only once its run is known to be over, or has long refused to stop. */
export async function observeRuns(pass: Pass, job: MutableJob, runs: Run[]): Promise<void> {
  const { client, timing, now } = pass;
  for (const order of job.ledger.open.values()) {
    const { binding } = order;
    if (!binding) continue;
    const listed = runs.find(({ id }) => id === binding.run);
    if (!listed && ageOf(binding.at, now) < timing.readLag) continue;

    const run = listed ?? (await client.run(binding.run));
    if (!run) await deliver(pass, job, order, { result: failure(order, 'lost', 'The run was deleted.', null) });
    // A re-run means that the bound attempt is over. The re-run itself does nothing.
    else if (run.status === 'completed' || run.attempt > binding.attempt) await collect(pass, job, order, run);
    else if (await isStuck(pass, order, run)) {
      await forceStop(pass, order, run);
      await collect(pass, job, order, run);
    } else await watch(pass, job, order, run);
  }
}

/** Whether GitHub will never finish this run. Giving up is safe: a run that starts late finds its order gone. */
async function isStuck({ client, timing, now }: Pass, order: OrderState, run: Run): Promise<boolean> {
  const { binding, runningSince, stoppingSince } = order;
  const isPast = (time: string | undefined, limit: number) => time !== undefined && ageOf(time, now) > limit;
  const jobOfRun = () => client.jobOf(run.id, run.attempt);
  if (runningSince || run.status === 'in_progress') {
    if (isPast(stoppingSince, timing.abandonRun)) return true;
    return isPast(runningSince, timing.runLag) && isPast((await jobOfRun())?.completedAt, timing.runLag);
  }
  if (isPast(stoppingSince, timing.cancelGrace)) return true;
  if (run.status !== 'queued') return false;
  // A run that waits for a runner has a job.
  return isPast(binding?.at, timing.longestQueue) || (isPast(binding?.at, timing.queued) && !(await jobOfRun()));
}

const forceStop = ({ client, log }: Pass, { id }: OrderState, run: Run) =>
  client
    .cancelRun(run.id, true)
    .catch((err: unknown) => log.warn({ err, order: id }, 'Could not force the run to stop'));

async function watch(pass: Pass, job: MutableJob, order: OrderState, run: Run): Promise<void> {
  const { timing, now } = pass;
  const { id, at, binding, runningSince, stoppingSince, timeoutMinutes } = order;
  if (stoppingSince) {
    if (ageOf(stoppingSince, now) > timing.cancelGrace) await forceStop(pass, order, run);
  } else if (runningSince) {
    const isOverdue = ageOf(runningSince, now) > timeoutMinutes * 60_000 + timing.timeoutGrace;
    if (isOverdue) record(job, { type: 'stopping', order: id });
  } else if (run.status === 'in_progress') {
    // Most orders are over before this is worth a push.
    if (ageOf(at, now) > timing.noteRunning) record(job, { type: 'running', order: id });
  } else if (binding && ageOf(binding.at, now) > timing.queued && !hasReportedOffline(job.ledger)) {
    record(job, { type: 'noted', notice: { about: 'runner-offline', order: id } });
  }
}

/** `retry` withdraws the runs that no runner has taken, and one may have been taken since the last look. */
export async function noteTakenRuns({ client }: Pass, job: MutableJob): Promise<void> {
  if (!hasReportedOffline(job.ledger)) return;
  for (const { id, binding, runningSince } of job.ledger.open.values()) {
    const run = binding && !runningSince ? await client.run(binding.run) : undefined;
    if (run?.status === 'in_progress') record(job, { type: 'running', order: id });
  }
}

/** A finished job stops its orders, as a dropped sprint has done. One that has a run is charged for when that ends. */
export async function stopOrders(pass: Pass, job: MutableJob): Promise<void> {
  const { end, open } = job.ledger;
  const why = end ? 'The job ended first.' : 'Its sprint was dropped first.';
  for (const order of open.values()) {
    const { runs } = taskOf(order.task);
    const outlivesJob = runs === 'apart' || (runs === 'aside' && releaseOf(job)?.state === 'unchecked');
    if (end && !outlivesJob && !order.stoppingSince) record(job, { type: 'stopping', order: order.id });
    if (order.stoppingSince) await closeUnbound(pass, job, order.id, why);
  }
}

/** Closes an order if it has no run. It cost nothing, since a run spends only once it is bound. */
export async function closeUnbound(pass: Pass, job: MutableJob, id: string, why: string): Promise<void> {
  const order = job.ledger.open.get(id);
  if (order && !order.binding) await deliver(pass, job, order, { result: failure(order, 'lost', why, 0) });
}
