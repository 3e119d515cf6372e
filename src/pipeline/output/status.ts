import type { FactOf } from '../../schema/fact.ts';
import type { Status } from '../../schema/status.ts';
import { sprintId, TaskId, taskOf, type Stage } from '../../schema/task.ts';
import type { Job } from '../ledger/job.ts';
import { ordersOf, stateOf, waitsOf } from '../ledger/ledger.ts';
import { isInDoubt, isUnstored, liveWaits } from '../ledger/waits.ts';
import { currentGate } from '../steps/gates.ts';
import type { JobProgress } from '../steps/progress.ts';

// Computed for display. Nothing here drives a decision.

/** The stage of the first unfinished task, or how the job ended. */
export function stageOf({ ledger }: Job, { tasks, done }: JobProgress): Stage | FactOf<'ended'>['how'] {
  const end = isInDoubt(ledger) ? undefined : ledger.end;
  return end?.how ?? taskOf(tasks.find(({ id }) => !done.has(id))?.id ?? 'ship').stage;
}

export function waitingFor({ ledger, config }: Job, { steps, approved }: JobProgress): Status['waitingFor'] {
  // A check of the merge keeps nobody from approving or merging.
  const isAside = (task: TaskId) => taskOf(task).runs === 'aside' && !(approved && config.ship.merge === 'on-approval');
  const isLandingHeld = waitsOf(ledger, 'hold').some(({ task }) => task && taskOf(task).runs === 'queue');
  const isDue = steps.some((step) => {
    if (isAside(step.task.id)) return false;
    if (step.kind === 'land') return !isLandingHeld;
    return step.kind !== 'decide' && !(step.kind === 'prove' && step.proof.kind === 'approval');
  });
  if (ledger.end) return liveWaits(ledger).length > 0 ? 'hold' : null;
  if ([...ledger.open.values()].some(({ task }) => !isUnstored(ledger, task) && !isAside(task)) || isDue) return null;
  if (waitsOf(ledger, 'pause').length > 0) return 'resume';
  if (waitsOf(ledger, 'hold').length > 0) return 'hold';
  if (waitsOf(ledger, 'decision').length > 0) return 'decision';
  return currentGate(ledger)?.gate ?? (approved ? 'merge' : null);
}

export function sprintStatuses({ ledger }: Job, { done, steps }: JobProgress): Status['sprints'] {
  return ((ledger.plan ?? ledger.planDraft?.plan)?.sprints ?? []).map(({ sprint }) => {
    const id = sprintId(sprint);
    const state = stateOf(ledger, id);
    const orders = ordersOf(ledger, id);
    const attempts = Math.max(state.attempts, ...orders.map(({ attempt }) => attempt));
    const isMoving = steps.some(({ task, kind }) => task.id === id && kind !== 'decide') && state.attempts > 0;
    // `eval` is done with any verdict, and lands nothing that failed.
    const hasFailed = () => ledger.history.some(({ task, verdict }) => task === id && verdict !== 'PASS');
    if (done.has(id) && (state.landed || !hasFailed())) return { sprint, status: 'landed', attempts };
    if (waitsOf(ledger, 'hold').some(({ task }) => task === id)) return { sprint, status: 'held', attempts };
    return { sprint, status: orders.length > 0 || isMoving ? 'running' : 'waiting', attempts };
  });
}
