import { historyOf, type Dated, type Ledger } from '../../pipeline/ledger/ledger.ts';
import { judgesOf } from '../../pipeline/tasks/sprint.ts';
import { asKind, type Evidence } from '../../schema/evidence.ts';
import { sprintOf, TaskId, taskOf } from '../../schema/task.ts';
import type { Actor } from '../../schema/work.ts';

export const isMachine = ({ proof }: Evidence) => proof === 'checks' || proof === 'guards';

/** What was concluded about a task's work, in order. Green machine checks are part of their judge's verdict. */
export const judgementsOf = (ledger: Ledger, task: TaskId) =>
  ledger.history.filter(
    (evidence) => evidence.task === task && (asKind(evidence, 'judge') || evidence.verdict !== 'PASS'),
  );

/** Whose verdict it is. Red machine checks stand in for the judge that they kept from being called. */
export function judgeOf(ledger: Ledger, { task, proof, order }: Evidence): Evidence['proof'] | Actor {
  if (proof === 'checks') return ledger.orders.get(order ?? '')?.actor ?? proof;
  if (proof !== 'guards') return proof;
  const contract = ledger.plan?.sprints.find(({ sprint }) => sprint === sprintOf(task));
  return (
    (contract && judgesOf(contract)[0]?.role) ?? (taskOf(task).about === 'docs' ? 'design-evaluator' : 'evaluator')
  );
}

/** The machine checks that ran for this evidence. */
export const checksOf = (ledger: Ledger, evidence: Evidence) =>
  (asKind(evidence, 'checks') ?? historyOf(ledger, 'checks').find(({ order }) => order && order === evidence.order))
    ?.checks ?? [];

/** The diff guards that the same candidate passed first. */
export const guardsOf = (ledger: Ledger, { task, seq }: Dated<Evidence>) =>
  historyOf(ledger, 'guards').findLast((other) => other.task === task && other.seq <= seq);
