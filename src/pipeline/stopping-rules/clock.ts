import { TaskId, taskOf } from '../../schema/task.ts';
import type { Job } from '../ledger/job.ts';
import type { OrderState } from '../ledger/ledger.ts';
import type { StoppingRule } from './rule.ts';

/** When an order ran, in milliseconds. Time in GitHub's queue is left out. */
function runningSpan({ closed, runningSince }: OrderState, now: Date): [number, number] {
  const end = closed ? Date.parse(closed.finishedAt ?? closed.at) : now.getTime();
  if (closed?.seconds !== undefined) return [end - closed.seconds * 1000, end];
  return [Math.min(end, runningSince ? Date.parse(runningSince) : end), end];
}

/** Orders by their start, each with the running time before it. Running time is time with at least one order running. */
export function timeline(orders: OrderState[], now: Date) {
  let running = 0;
  let reached = -Infinity;
  return orders
    .map((order) => [order, ...runningSpan(order, now)] as const)
    .toSorted(([, a], [, b]) => a - b)
    .map(([order, start, end]) => {
      const offsetMs = running - Math.max(0, reached - start);
      running += Math.max(0, end - Math.max(start, reached));
      reached = Math.max(reached, end);
      return { order, start, end, offsetMs, totalMs: running };
    });
}

/** Checks of the merge go on for as long as people take, so they are left out. */
const usesTime = (task: TaskId) => taskOf(task).runs !== 'aside';

export function runningMs({ ledger, now }: Job, fromSeq = 0): number {
  const orders = [...ledger.orders.values()].filter(({ seq, task }) => seq > fromSeq && usesTime(task));
  return timeline(orders, now).at(-1)?.totalMs ?? 0;
}

export const wallClock: StoppingRule = ({ task }, job) =>
  usesTime(task.id) && runningMs(job, job.ledger.clockFrom) >= job.config.budget.hours * 3_600_000
    ? { rule: 'clock' }
    : undefined;
