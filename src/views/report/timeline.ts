import type { Ledger, OrderState } from '../../pipeline/ledger/ledger.ts';
import { stageOfTask, type Stage } from '../../pipeline/output/status.ts';
import { runningSpan } from '../../pipeline/stopping-rules/clock.ts';
import type { Fact } from '../../schema/fact.ts';
import type { Wait } from '../../schema/wait.ts';

export interface OrderSpan {
  id: string;
  task: string;
  stage: Stage;
  actor: string;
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
  const spans = [...ledger.orders.values()].map((order) => [order, ...runningSpan(order, now)] as const);

  let running = 0;
  let reached = -Infinity;
  return spans
    .toSorted(([, a], [, b]) => a - b)
    .map(([order, start, end]) => {
      const { id, task, actor, attempt, closed } = order;
      const offset = running - Math.max(0, reached - start);
      running += Math.max(0, end - Math.max(start, reached));
      reached = Math.max(reached, end);
      return {
        id,
        task,
        stage: task === 'landing' ? 'build' : stageOfTask(task),
        actor,
        attempt,
        startedAt: new Date(start).toISOString(),
        offsetSeconds: offset / 1000,
        seconds: (end - start) / 1000,
        costUsd: closed?.costUsd ?? 0,
        estimated: closed?.estimated ?? false,
        outcome: outcomeOf(order),
      };
    });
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
