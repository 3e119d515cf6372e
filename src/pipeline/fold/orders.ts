import type { Ending } from '../../schema/result.ts';
import { isProving } from '../../schema/work.ts';
import type { OrderState } from '../ledger/ledger.ts';
import { countAttempt, dated, taskIn, type Folds } from './state.ts';

/** Endings that are the agent's own doing, and so cost an attempt. */
const CHARGED: Ending[] = ['malformed', 'allowance', 'timeout', 'oversized'];

export const orderFolds = {
  ordered(ledger, { ticket }) {
    const order: OrderState = dated(ledger, ticket);
    ledger.orders.set(order.id, order);
    ledger.open.set(order.id, order);

    const state = taskIn(ledger, order.task);
    if (!isProving(order)) state.round ??= { ...order.from, inputs: order.inputs };
  },
  bound(ledger, fact) {
    const order = ledger.open.get(fact.order);
    if (order) order.binding ??= fact;
    ledger.intents.delete(`dispatch:${fact.order}`);
  },
  running(ledger, fact) {
    const order = ledger.open.get(fact.order);
    if (order) order.runningSince ??= fact.at;
  },
  stopping(ledger, fact) {
    const order = ledger.open.get(fact.order);
    if (order) order.stoppingSince ??= fact.at;
  },
  closed(ledger, fact) {
    const order = ledger.open.get(fact.order);
    if (!order) return;
    order.closed = fact;
    ledger.open.delete(order.id);

    // A replayed result brings the true cost of the runs that were charged for it.
    for (const id of fact.replays ? [fact.replays, ...(fact.repeats ?? [])] : []) {
      const replayed = ledger.orders.get(id);
      if (!replayed?.closed) continue;
      ledger.spentUsd -= replayed.closed.costUsd;
      replayed.closed = { ...replayed.closed, costUsd: 0, estimated: false };
    }
    ledger.spentUsd = Math.round((ledger.spentUsd + fact.costUsd) * 1e6) / 1e6;

    const state = taskIn(ledger, order.task);
    if (fact.ending === 'complete') state.failedOrders.delete(order.actor);
    else state.failedOrders.set(order.actor, [...(state.failedOrders.get(order.actor) ?? []), fact]);
    if (!CHARGED.includes(fact.ending)) return;
    if (isProving(order)) state.charged += 1;
    else countAttempt(state);
  },
  rechecked(ledger, { task, isGreen }) {
    const state = taskIn(ledger, task);
    // No attempt was made, so none was red.
    state.red.clear();
    if (isGreen) state.repeated = false;
  },
} satisfies Partial<Folds>;
