import type { NewFact } from '../../schema/fact.ts';
import type { Task } from '../graph/task.ts';
import type { Job } from '../ledger/job.ts';
import { ownedBy, stateOf, type Ledger } from '../ledger/ledger.ts';
import type { JobProgress } from './progress.ts';

/** Starts a task's counters again where holding it for them would be undeserved. */
export function excuses({ ledger }: Job, progress: JobProgress): NewFact[] {
  if (ledger.end) return [];
  return progress.tasks
    .filter((task) => startsAgain(ledger, task, progress) || mendsPush(ledger, task))
    .map(({ id }) => ({ type: 'excused', task: id }));
}

/** A review, the suite or pre-ship has passed, or a person has pushed, so what it finds next is a new matter. */
function startsAgain(ledger: Ledger, task: Task, { done, wanted }: JobProgress): boolean {
  if (task.delivers !== 'verdict' || stateOf(ledger, task.id).failures.size === 0) return false;
  const isAtGate = wanted.some((step) => step.task === task && step.kind === 'prove' && step.proof.kind === 'approval');
  const last = ledger.history.findLast((evidence) => evidence.task === task.id);
  const tried = (ledger.orders.get(last?.order ?? '') ?? last)?.seq ?? 0;
  return (isAtGate && !hasFailedAfterGate(ledger, task)) || done.has(task.id) || tried < ledger.lastPushSeq;
}

/** CI that runs after the approval has not passed merely because the gate is open again. */
function hasFailedAfterGate({ history }: Ledger, { id }: Task): boolean {
  const own = history.filter(({ task }) => task === id);
  const before = own.slice(0, own.findLastIndex(({ verdict }) => verdict !== 'PASS') + 1);
  return before.findLast(({ proof }) => proof === 'preship' || proof === 'approval')?.proof === 'approval';
}

/** Its own work stood, and it is asked for more only since a person has pushed. */
function mendsPush(ledger: Ledger, { id, delivers }: Task): boolean {
  const { charged, round, candidate, landed } = stateOf(ledger, id);
  const last = candidate ?? landed;
  if (delivers !== 'code' || charged === 0 || round || !last || last.seq > ledger.lastPushSeq) return false;
  const due = ownedBy(ledger, id).filter(({ state }) => state === 'due');
  return due.length > 0 && due.every(({ raiser }) => raiser !== id);
}
