import type { Ledger, OrderState } from '../../pipeline/ledger/ledger.ts';
import { timeline } from '../../pipeline/stopping-rules/clock.ts';
import type { Fact } from '../../schema/fact.ts';
import { taskOf, type Stage, type TaskId } from '../../schema/task.ts';
import type { Wait } from '../../schema/wait.ts';
import type { Actor } from '../../schema/work.ts';

export interface OrderSpan {
  id: string;
  task: TaskId;
  stage: Stage;
  actor: Actor;
  attempt: number;
  startedAt: string;
  /** Running time before it began. Time with no order running is left out, or one night's wait would fill the chart. */
  offsetSeconds: number;
  seconds: number;
  costUsd: number;
  estimated: boolean;
  /** Its verdict, how it ended, or `open`. */
  outcome: string;
}

export interface WaitSpan {
  kind: Wait['kind'];
  /** The gate, the hold's rule or the decision's id. */
  about: string;
  startedAt: string;
  /** Null if it was never lifted. */
  seconds: number | null;
}

export function orderSpans(ledger: Ledger): OrderSpan[] {
  const now = new Date(ledger.at ?? 0);
  const verdicts = new Map(ledger.history.map(({ order, verdict }) => [order, verdict]));
  // Machine checks may be green in an order whose judge then gives no verdict.
  const outcomeOf = ({ id, closed }: OrderState) =>
    (closed?.ending === 'complete' && verdicts.get(id)) || (closed?.ending ?? 'open');
  return timeline([...ledger.orders.values()], now).map(({ order, start, end, offsetMs }) => ({
    id: order.id,
    task: order.task,
    stage: taskOf(order.task).stage,
    actor: order.actor,
    attempt: order.attempt,
    startedAt: new Date(start).toISOString(),
    offsetSeconds: offsetMs / 1000,
    seconds: (end - start) / 1000,
    costUsd: order.closed?.costUsd ?? 0,
    estimated: order.closed?.estimated ?? false,
    outcome: outcomeOf(order),
  }));
}

export function waitSpans(ledger: Ledger, facts: Fact[]): WaitSpan[] {
  const lifted = new Map<string, string>();
  for (const fact of facts) {
    if (fact.type === 'lifted') lifted.set(fact.id, fact.at);
    if (fact.type === 'decided') lifted.set(fact.decision, fact.at);
  }
  return ledger.waited.map((wait) => {
    const end = lifted.get(wait.id) ?? ledger.end?.at;
    return {
      kind: wait.kind,
      about: wait.kind === 'gate' ? wait.gate : wait.kind === 'hold' ? wait.rule : wait.id,
      startedAt: wait.at,
      seconds: end ? Math.max(0, Date.parse(end) - Date.parse(wait.at)) / 1000 : null,
    };
  });
}
