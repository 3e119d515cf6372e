import { Producer } from '../../schema/role.ts';
import { isProving } from '../../schema/work.ts';
import type { Proof, Task } from '../graph/task.ts';
import {
  isOpen,
  ordersOf,
  ownedBy,
  passed,
  raisedBy,
  stateOf,
  type Ledger,
  type TrackedFinding,
} from '../ledger/ledger.ts';

export type Step =
  | { kind: 'produce'; task: Task; role: Producer }
  | { kind: 'prove'; task: Task; proof: Proof }
  | { kind: 'decide'; task: Task; finding: TrackedFinding }
  /** `seed` and `refresh` merge in git; `join` makes one candidate of the producers' parts. */
  | { kind: 'seed' | 'refresh' | 'join' | 'land'; task: Task };

/** What a task does next, given that its needs are met. It never asks what kind of task this is. */
export function next(task: Task, ledger: Ledger): Step[] | 'done' {
  const { landed, round, parts, candidate } = stateOf(ledger, task.id);
  const { subject } = task;
  const orders = ordersOf(ledger, task.id);
  const owned = ownedBy(ledger, task.id);
  const raised = raisedBy(ledger, task.id).filter(({ deferred }) => !deferred);

  const asking = raised.filter(({ state }) => state === 'asking');
  if (asking.length > 0) return asking.map((finding) => ({ kind: 'decide', task, finding }));
  if (raised.some((finding) => isOpen(finding) && finding.owner?.task !== task.id)) return [];
  if (owned.some(({ state }) => state === 'asking')) return [];

  const isLanded = landed?.inputs === task.inputs && (subject ? subject.seq < landed.seq : task.delivers === 'code');
  if (isLanded && owned.length === 0) return 'done';
  if (task.seed && !subject) return orders.length > 0 ? [] : [{ kind: 'seed', task }];

  if (task.delivers === 'code') {
    // Work for other inputs is kept as a start, on top of whatever the new ones need.
    const isLeftOver = ((round ?? candidate)?.inputs ?? task.inputs) !== task.inputs;
    // What it waited for has landed since, or a person has pushed what may be the remedy for its findings.
    const isDue = owned.some(({ state }) => state === 'due');
    const newer = Math.max(isDue ? ledger.lastPushSeq : 0, ...raised.map(({ fixedSeq = 0 }) => fixedSeq));
    const isBehind = subject && !round && newer > subject.seq;
    if ((isLeftOver || isBehind) && orders.length > 0) return [];
    if (isLeftOver && round) return [{ kind: 'join', task }];
    if (isBehind || (isLeftOver && candidate?.base !== ledger.head.commit)) return [{ kind: 'refresh', task }];
  }

  const owing = task.producers.filter((role) => {
    const part = parts.get(role);
    return dueFrom(ledger, task, role).length > 0 || (part ? !part.finished : !subject);
  });
  if (owing.length > 0) {
    // Every judge that is still out is heard first, so that one attempt answers them all.
    const judging = [...ledger.open.values()].some(
      (order) => isProving(order) && (order.task === task.id || owned.some(({ raiser }) => raiser === order.task)),
    );
    const idle = owing.filter((role) => !orders.some(({ actor }) => actor === role));
    return judging ? [] : idle.map((role) => ({ kind: 'produce', task, role }));
  }
  if (!orders.every(isProving)) return [];
  if (parts.size > 0) return [{ kind: 'join', task }];

  for (const group of task.proofs) {
    const missing = group.filter((proof) => !isProved(ledger, proof));
    const idle = missing.filter(({ name }) => !orders.some(({ actor }) => actor === name));
    if (missing.length > 0) return idle.map((proof) => ({ kind: 'prove', task, proof }));
  }
  if (task.delivers === 'verdict') return 'done';
  return subject && orders.length === 0 ? [{ kind: 'land', task }] : [];
}

const isProved = (ledger: Ledger, proof: Proof) =>
  [proof.key, ...(proof.kind === 'approval' ? proof.signoffs : [])].every((key) => passed(ledger, key));

/** A finding whose role has left the task goes to its first producer. */
export const dueFrom = (ledger: Ledger, task: Task, role: Producer) =>
  ownedBy(ledger, task.id).filter(
    ({ state, owner }) =>
      state === 'due' && role === (task.producers.find((other) => other === owner?.role) ?? task.producers[0]),
  );
