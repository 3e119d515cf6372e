import type { Fact, FactOf } from '../../schema/fact.ts';
import { TaskId } from '../../schema/task.ts';
import { emptyTask, type Dated, type Ledger, type TaskState } from '../ledger/ledger.ts';

export type Folds = { [Type in Fact['type']]: (ledger: Ledger, fact: FactOf<Type>) => void };

export const dated = <T extends object>(ledger: Ledger, value: T): Dated<T> => ({
  ...value,
  seq: ledger.seq,
  at: ledger.at ?? '',
});

/** A task's state, to be changed. */
export function taskIn(ledger: Ledger, id: TaskId): TaskState {
  const state = ledger.tasks.get(id) ?? emptyTask();
  ledger.tasks.set(id, state);
  return state;
}

export function countAttempt(state: TaskState): void {
  state.attempts += 1;
  state.charged += 1;
}

export function resetCounters(ledger: Ledger, id: TaskId): void {
  const state = taskIn(ledger, id);
  state.charged = 0;
  state.repeated = false;
  state.red.clear();
  state.failures.clear();
  state.seenCode.clear();
  state.failedOrders.clear();
  for (const finding of ledger.findings.values()) if (finding.owner?.task === id) finding.fixes = 0;
}
