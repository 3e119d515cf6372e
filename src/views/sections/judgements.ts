import { sprintOf } from '../../pipeline/graph/task.ts';
import type { Dated, Ledger } from '../../pipeline/ledger/ledger.ts';
import { judgesOf } from '../../pipeline/tasks/sprint.ts';
import type { Evidence } from '../../schema/evidence.ts';

export const isMachine = ({ proof }: Evidence) => proof === 'checks' || proof === 'guards';

/** What was concluded about a task's work, in order. Green machine checks are part of their judge's verdict. */
export const judgementsOf = (ledger: Ledger, task: string) =>
  ledger.history.filter(
    (evidence) => evidence.task === task && (evidence.summary !== undefined || evidence.verdict !== 'PASS'),
  );

/** Whose verdict it is. Red machine checks stand in for the judge that they kept from being called. */
export function judgeOf(ledger: Ledger, { task, proof, order }: Evidence): string {
  if (proof === 'checks') return ledger.orders.get(order ?? '')?.actor ?? proof;
  if (proof !== 'guards') return proof;
  const contract = ledger.plan?.sprints.find(({ sprint }) => sprint === sprintOf(task));
  return (contract && judgesOf(contract)[0]?.role) ?? (task === 'docs' ? 'design-evaluator' : 'evaluator');
}

/** The machine checks that ran for this evidence. */
export const checksOf = (ledger: Ledger, { checks, order }: Evidence) =>
  checks ?? ledger.history.find((other) => order && other.order === order && other.checks)?.checks ?? [];

/** The diff guards that the same candidate passed first. */
export const guardsOf = (ledger: Ledger, { task, seq }: Dated<Evidence>) =>
  ledger.history.findLast((other) => other.task === task && other.proof === 'guards' && other.seq <= seq);
