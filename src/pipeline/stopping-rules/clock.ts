import { MERGE_CHECK } from '../graph/task.ts';
import type { Job } from '../ledger/job.ts';
import type { OrderState } from '../ledger/ledger.ts';
import type { StoppingRule } from './rule.ts';

/** When an order ran, in milliseconds. Time in GitHub's queue is left out. */
export function runningSpan({ closed, runningSince }: OrderState, now: Date): [number, number] {
  const end = closed ? Date.parse(closed.finishedAt ?? closed.at) : now.getTime();
  if (closed?.seconds !== undefined) return [end - closed.seconds * 1000, end];
  return [Math.min(end, runningSince ? Date.parse(runningSince) : end), end];
}

/** Time with at least one order running. Checks of the merge go on for as long as people take, so they are left out. */
export function runningMs({ ledger, now }: Job, fromSeq = 0): number {
  const spans = [...ledger.orders.values()]
    .filter(({ seq, task }) => seq > fromSeq && task !== MERGE_CHECK)
    .map((order) => runningSpan(order, now));
  let total = 0;
  let counted = -Infinity;
  for (const [start, end] of spans.toSorted(([a], [b]) => a - b)) {
    total += Math.max(0, end - Math.max(start, counted));
    counted = Math.max(counted, end);
  }
  return total;
}

export const wallClock: StoppingRule = ({ task }, job) =>
  task.id !== MERGE_CHECK && runningMs(job, job.ledger.clockFrom) >= job.config.budget.hours * 3_600_000
    ? { rule: 'clock' }
    : undefined;
