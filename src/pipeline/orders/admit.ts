import { listsOverlap } from '../../guards/paths.ts';
import { taskOf, type TaskId } from '../../schema/task.ts';
import type { Task } from '../graph/task.ts';
import type { Job } from '../ledger/job.ts';
import { ordersOf, stateOf, waitsOf } from '../ledger/ledger.ts';
import { isUnstored } from '../ledger/waits.ts';
import type { AdvanceResult } from '../steps/advance.ts';
import type { Step } from '../steps/next.ts';
import { isStopped, type JobProgress } from '../steps/progress.ts';
import { LEAST_ALLOWANCE_USD, unreservedUsd } from '../stopping-rules/spend.ts';
import type { OrderRequest } from './request.ts';
import { settingsOf } from './settings.ts';

export interface Admitted<J extends Job> {
  job: J;
  request: OrderRequest;
  allowanceUsd: number;
  escalatedTo?: string;
}

/**
 * Hands out a repository's free slots, one at a time, to the job that has the fewest.
 * The caller records each order before asking for the next.
 */
export function* admit<J extends Job>(jobs: Map<J, AdvanceResult>, slots: number): Generator<Admitted<J>> {
  const queues = new Map([...jobs].map(([job, advanced]) => [job, byUrgency(job, advanced)]));
  for (;;) {
    if ([...jobs.keys()].reduce((sum, job) => sum + slotsUsedBy(job), 0) >= slots) return;
    const [winner] = [...jobs]
      .flatMap(([job, { progress }]) => {
        const request = queues.get(job)?.find((candidate) => mayRun(job, progress, candidate));
        // Until a job is approved, a check of its merge takes only a slot that nobody else wants.
        const canWait = request && taskOf(request.task.id).runs === 'aside' && !progress.approved && !job.ledger.end;
        return request ? [{ job, request, load: canWait ? slots : job.ledger.open.size }] : [];
      })
      .toSorted((a, b) => a.load - b.load || lastOrdered(a.job) - lastOrdered(b.job));
    if (!winner) return;

    const { job, request } = winner;
    queues.set(job, queues.get(job)?.filter((other) => other !== request) ?? []);
    const { allowanceUsd: wanted = 0, escalatedTo } = request.role ? settingsOf(job, request, request.role) : {};
    const allowanceUsd = Math.min(wanted, Math.max(0, Math.floor(unreservedUsd(job) * 100) / 100));
    yield { job, request, allowanceUsd, escalatedTo };
  }
}

/** An order that stays open only until GitHub will store its work needs no runner. */
const slotsUsedBy = ({ ledger }: Job) =>
  [...ledger.open.values()].filter(({ task }) => !isUnstored(ledger, task)).length;

const lastOrdered = ({ ledger }: Job) => Date.parse([...ledger.orders.values()].at(-1)?.at ?? '') || 0;

function mayRun(job: Job, { tasks, steps }: JobProgress, { task, role }: OrderRequest): boolean {
  const { ledger, config } = job;
  if (ledger.open.size >= config.parallel) return false;
  if (waitsOf(ledger, 'backoff').some((paused) => paused.task === task.id)) return false;
  if (role && (waitsOf(ledger, 'provider').length > 0 || unreservedUsd(job) < LEAST_ALLOWANCE_USD)) return false;

  const isRunning = ({ id }: Task) => ordersOf(ledger, id).length > 0;
  // A sprint under way keeps its files between orders, unless it is waiting for a person.
  const isMoving = ({ kind }: Step) => kind !== 'decide' && !(kind === 'land' && isStopped(ledger, 'landing'));
  const isUnderWay = (other: Task) =>
    hasBegun(job, other) && steps.some((step) => step.task === other && isMoving(step));
  const isRival = (other: Task) => isRunning(other) || (!hasBegun(job, task) && isUnderWay(other));
  return !tasks.some((other) => other !== task && isRival(other) && listsOverlap(task.owns, other.owns));
}

function hasBegun({ ledger }: Job, { id }: Task): boolean {
  const { round, candidate } = stateOf(ledger, id);
  return round !== undefined || candidate !== undefined;
}

/** Landing frees others, so it goes first. Then the longest remaining path, then whatever is nearest its end. */
function byUrgency(job: Job, { requests, progress }: AdvanceResult): OrderRequest[] {
  if (requests.length < 2) return requests;
  const lengths = new Map<TaskId, number>([['landing', Infinity]]);
  const pathFrom = (task: Task): number => {
    let length = lengths.get(task.id);
    if (length === undefined) {
      const dependants = progress.tasks.filter(({ id, needs }) => needs.includes(task.id) && !progress.done.has(id));
      length = (task.contract?.complexity === 'complex' ? 2 : 1) + Math.max(0, ...dependants.map(pathFrom));
      lengths.set(task.id, length);
    }
    return length;
  };
  return requests.toSorted(
    (a, b) => pathFrom(b.task) - pathFrom(a.task) || Number(hasBegun(job, b.task)) - Number(hasBegun(job, a.task)),
  );
}
