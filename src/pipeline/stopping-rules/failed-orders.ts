import type { Ending } from '../../schema/result.ts';
import { TaskId } from '../../schema/task.ts';
import type { HoldRule } from '../../schema/wait.ts';
import type { Actor } from '../../schema/work.ts';
import type { Job } from '../ledger/job.ts';
import { stateOf, type Ledger } from '../ledger/ledger.ts';
import type { OrderRequest } from '../orders/request.ts';
import type { StoppingRule } from './rule.ts';

// Rules for orders that end without a usable answer.

export const MOST_LOST_RUNS = 3;
/** Enough to see out a five-hour limit that never names its reset. */
const MOST_USAGE_LIMITS = 24;

/** An actor's orders since its last complete one that ended so. A run that Slipway stopped on purpose was not lost. */
export const failedOrdersOf = (ledger: Ledger, task: TaskId, actor: Actor, ...endings: Ending[]) =>
  (stateOf(ledger, task).failedOrders.get(actor) ?? []).filter(
    ({ ending, order }) => endings.includes(ending) && !(ending === 'lost' && ledger.orders.get(order)?.stoppingSince),
  );

const after =
  (times: number, rule: HoldRule, ...endings: Ending[]): StoppingRule =>
  ({ task, actor }, { ledger }) => {
    const alike = failedOrdersOf(ledger, task.id, actor, ...endings);
    if (alike.length < times) return undefined;
    // The later ones may only follow from the first.
    const details = new Set([alike[0], alike.at(-1)].flatMap((each) => each?.detail ?? []));
    return { rule, task: task.id, detail: [...details].join('\n\nThe last time:\n') || undefined };
  };

export const malformedTwice = after(2, 'malformed', 'malformed', 'oversized');
export const timedOutTwice = after(2, 'timeout', 'timeout');
export const lostThreeTimes = after(MOST_LOST_RUNS, 'lost', 'lost');
export const usageLimitStays = after(MOST_USAGE_LIMITS, 'usage-limit', 'usage-limit', 'outage');

/** A producer that runs out keeps its work and goes on, within its attempts. A judge would only start over. */
export const judgeOutOfAllowance: StoppingRule = (request, job) =>
  request.kind === 'prove' ? after(2, 'allowance', 'allowance')(request, job) : undefined;

/** The agent has failed once in a way that holds the second time. */
export const isLastAfterFailure = ({ task, actor }: OrderRequest, { ledger }: Job) =>
  failedOrdersOf(ledger, task.id, actor, 'malformed', 'oversized', 'timeout').length > 0;
