import type { Reason } from '../../schema/order.ts';
import { Producer, type Examiner } from '../../schema/role.ts';
import { TaskId } from '../../schema/task.ts';
import { isProving, Work, type Ticket } from '../../schema/work.ts';
import { checksIn, type OrderedProof, type Task } from '../graph/task.ts';
import { headOf } from '../ledger/head.ts';
import { stateOf, type Ledger, type TrackedFinding } from '../ledger/ledger.ts';
import { dueFrom } from '../steps/next.ts';

/** An order that a job would like to run. */
export type OrderRequest = {
  task: Task;
  from: Work;
  attempt: number;
  reason: Reason;
  /** For a producer, what it must answer. For a judge, what it found before. */
  findings: TrackedFinding[];
} & (
  | { kind: 'produce'; actor: Producer; role: Producer; proof?: never }
  | { kind: 'prove'; actor: OrderedProof['name']; role?: Examiner; proof: OrderedProof }
);

export function toProduce(ledger: Ledger, task: Task, role: Producer): OrderRequest {
  const { round, candidate, parts, attempts, landed } = stateOf(ledger, task.id);
  const start = task.delivers === 'code' ? (round ?? candidate ?? headOf(ledger)) : headOf(ledger);
  const from = Work.parse({ ...start, commit: parts.get(role)?.commit ?? start.commit });
  const findings = dueFrom(ledger, task, role);
  const isRedone = landed !== undefined && landed.inputs !== task.inputs && !task.seed;
  const reason = reasonFor(findings, from, isRedone);
  return { kind: 'produce', task, actor: role, role, from, attempt: attempts + 1, reason, findings };
}

function reasonFor(findings: TrackedFinding[], from: Work, isRedone: boolean): Reason {
  if (from.conflicted.length > 0 && findings.some(({ source }) => source === 'merge' || source === 'guards')) {
    return 'conflict';
  }
  if (findings.some(({ raiser }) => raiser === 'person')) return 'revise';
  if (findings.length > 0) return 'fix';
  return isRedone ? 'revise' : 'build';
}

export function toProve(ledger: Ledger, task: Task, proof: OrderedProof): OrderRequest {
  const { attempts, found } = stateOf(ledger, task.id);
  const last = found.get(proof.name);
  const findings = (last ?? []).flatMap(({ id }) => ledger.findings.get(id) ?? []);
  return {
    kind: 'prove',
    task,
    actor: proof.name,
    role: proof.kind === 'judge' ? proof.role : undefined,
    proof,
    from: Work.parse(task.subject ?? headOf(ledger)),
    attempt: task.producers.length > 0 ? Math.max(1, attempts) : timesTried(ledger, task.id, proof.name) + 1,
    reason: last ? 'fix' : 'build',
    findings,
  };
}

const timesTried = ({ history }: Ledger, task: TaskId, proof: string) =>
  history.filter((evidence) => evidence.task === task && evidence.proof === proof).length;

export const nextOrderId = (ledger: Ledger) => `${ledger.issue}-${ledger.orders.size + 1}`;

/** Orders for this very work whose runs were lost. The runner may still hold a result. */
export function lostBefore(ledger: Ledger, { task, actor, from, proof, findings }: OrderRequest): string[] {
  const answers = findings.map(({ id }) => id).join();
  const same = [...ledger.orders.values()].filter((order) => order.task === task.id && order.actor === actor);
  const lost = same.slice(same.findLastIndex(({ closed }) => closed?.ending !== 'lost') + 1);
  return lost
    .filter(
      (order) =>
        order.inputs === task.inputs &&
        (isProving(order) ? order.key === proof?.key : order.answers.join() === answers),
    )
    .filter((order) => order.from.commit === from.commit || order.from.baseCode === from.baseCode)
    .map(({ id }) => id);
}

export function ticketFor(
  { kind, task, actor, role, proof, from, attempt, reason, findings }: OrderRequest,
  order: Pick<Ticket, 'id' | 'hash' | 'allowanceUsd' | 'timeoutMinutes' | 'escalatedTo'>,
): Ticket {
  const ticket = { ...order, task: task.id, inputs: task.inputs, attempt, reason, from };
  if (kind === 'produce') return { ...ticket, actor, role, answers: findings.map(({ id }) => id) };
  const checksKey = checksIn(proof)?.key;
  return { ...ticket, actor, role, answers: [], code: task.subject?.code, key: proof.key, checksKey };
}
