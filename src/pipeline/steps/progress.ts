import { TaskId, taskOf } from '../../schema/task.ts';
import { graph } from '../graph/graph.ts';
import type { Task } from '../graph/task.ts';
import type { Job } from '../ledger/job.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { doctorTasks } from '../tasks/doctor.ts';
import { next, type Step } from './next.ts';

/** Where every task of a job stands. */
export interface JobProgress {
  tasks: Task[];
  done: Set<TaskId>;
  /** Next steps, whether or not a wait stops them. */
  wanted: Step[];
  /** Next steps that nothing stops. */
  steps: Step[];
  /** The head passed pre-ship and was approved. Only this earns the required check's `success`. */
  approved: boolean;
}

export function progressOf(job: Job): JobProgress {
  const { ledger } = job;
  const tasks = graph(job);
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const stepsById = new Map<TaskId, Step[] | 'done'>();

  const nextOf = (task: Task): Step[] | 'done' => {
    let found = stepsById.get(task.id);
    if (found) return found;
    const ready = task.needs.every((id) => {
      const needed = byId.get(id);
      return needed && nextOf(needed) === 'done';
    });
    // A task that has landed stays done, even while one that it needed is being redone.
    found = ready || task.delivers === 'code' ? next(task, ledger) : [];
    if (!ready && found !== 'done') found = [];
    stepsById.set(task.id, found);
    return found;
  };

  const done = new Set(tasks.filter((task) => nextOf(task) === 'done').map(({ id }) => id));
  const stepsOf = (task: Task) => [nextOf(task)].flatMap((found) => (found === 'done' ? [] : found));
  const wanted = ledger.end ? [] : tasks.flatMap(stepsOf);
  const unstoppable = [...doctorTasks(job), ...tasks.filter(({ id }) => ledger.end && taskOf(id).runs === 'aside')];
  const steps = [...wanted.filter(({ task }) => !isStopped(ledger, task.id)), ...unstoppable.flatMap(stepsOf)];
  const isHeld = [...ledger.waits.values()].some(({ kind }) => kind === 'hold');
  return { tasks, done, wanted, steps, approved: done.has('ship') && !isHeld };
}

/** Its turn has come, or it is done. */
export const hasReached = ({ done, wanted }: JobProgress, id: TaskId) =>
  done.has(id) || wanted.some(({ task }) => task.id === id);

/** Gates and decisions are part of a task's own steps, and a provider's limit stops only agents. */
export const isStopped = (ledger: Ledger, task?: TaskId) =>
  [...ledger.waits.values()].some(
    (wait) => (wait.kind === 'hold' || wait.kind === 'pause') && (!wait.task || wait.task === task),
  );
