import type { Run } from '../../github/runs.ts';
import { record, type MutableJob } from '../../pipeline/ledger/job.ts';
import type { OrderState } from '../../pipeline/ledger/ledger.ts';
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
export async function observeRuns(pass: Pass, job: MutableJob, runs: Run[], isWholeList: boolean): Promise<void> {
  const { client, timing, now } = pass;
  for (const order of job.ledger.open.values()) {
    const { binding } = order;
    if (!binding) {
      if (order.stoppingSince)
        await deliver(pass, job, order, { result: failure(order, 'lost', 'Its sprint was dropped first.', 0) });
      continue;
    }
    const listed = runs.find(({ id }) => id === binding.run);
    if (!listed && (!isWholeList || ageOf(binding.at, now) < timing.readLag)) continue;

    const run = listed ?? (await client.run(binding.run));
    if (!run) await deliver(pass, job, order, { result: failure(order, 'lost', 'The run was deleted.', null) });
    // A re-run means that the bound attempt is over. The re-run itself does nothing.
    else if (run.status === 'completed' || run.attempt > binding.attempt || isAbandoned(pass, order))
      await collect(pass, job, order, run);
    else await watch(pass, job, order, run);
  }
}

const isAbandoned = ({ timing, now }: Pass, { stoppingSince }: OrderState) =>
  stoppingSince !== undefined && ageOf(stoppingSince, now) > timing.abandonRun;

async function watch({ client, timing, now, log }: Pass, job: MutableJob, order: OrderState, run: Run): Promise<void> {
  const { id, at, runningSince, stoppingSince, timeoutMinutes } = order;
  if (stoppingSince) {
    if (ageOf(stoppingSince, now) > timing.cancelGrace)
      await client
        .cancelRun(run.id, true)
        .catch((err: unknown) => log.warn({ err, order: id }, 'Could not force the run to stop'));
  } else if (runningSince) {
    const isOverdue = ageOf(runningSince, now) > timeoutMinutes * 60_000 + timing.timeoutGrace;
    if (isOverdue) record(job, { type: 'stopping', order: id });
  } else if (run.status === 'in_progress') {
    // Most orders are over before this is worth a push.
    if (ageOf(at, now) > timing.noteRunning) record(job, { type: 'running', order: id });
  } else if (ageOf(at, now) > timing.queued && !hasAskedAfterRunner(job)) {
    record(job, { type: 'noted', notice: { about: 'runner-offline', order: id } });
  }
}

/** Asked once per outage: not again until some order has run. */
function hasAskedAfterRunner({ ledger }: MutableJob): boolean {
  const asked = ledger.notices.findLast(({ notice }) => notice.about === 'runner-offline');
  const hasRunSince = ({ closed }: OrderState) => closed?.seconds !== undefined && closed.at > (asked?.at ?? '');
  return asked !== undefined && ![...ledger.orders.values()].some(hasRunSince);
}

/** A finished job stops its orders. Their cost is still counted when they end. */
export async function stopOrders(pass: Pass, job: MutableJob): Promise<void> {
  for (const order of job.ledger.open.values()) {
    const isForRelease = taskOf(order.task).runs === 'aside' && releaseOf(job)?.state === 'unchecked';
    if (taskOf(order.task).runs === 'apart' || isForRelease || order.stoppingSince) continue;
    record(job, { type: 'stopping', order: order.id });
    if (!order.binding) await deliver(pass, job, order, { result: failure(order, 'lost', 'The job ended first.', 0) });
  }
}
