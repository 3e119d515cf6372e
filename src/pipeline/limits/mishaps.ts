import type { Ending } from '../../schema/result.ts';
import type { HoldRule } from '../../schema/wait.ts';
import { stateOf } from '../ledger.ts';
import type { Limit } from './limit.ts';

// Rules for orders that end without a usable answer.

const after =
  (times: number, rule: HoldRule, ...endings: Ending[]): Limit =>
  ({ task, actor }, { ledger }) => {
    const mishaps = stateOf(ledger, task.id).mishaps.get(actor) ?? [];
    const alike = mishaps.filter(({ ending }) => endings.includes(ending));
    return alike.length >= times ? { rule, task: task.id, detail: alike.at(-1)?.detail } : undefined;
  };

export const malformedTwice = after(2, 'malformed', 'malformed', 'oversized');
export const timedOutTwice = after(2, 'timeout', 'timeout');
export const lostThreeTimes = after(3, 'lost', 'lost');

/** A producer that runs out keeps its work and goes on, within its attempts. A judge would only start over. */
export const judgeOutOfAllowance: Limit = (request, job) =>
  request.proof && after(2, 'allowance', 'allowance')(request, job);
