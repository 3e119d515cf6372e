import { graph } from './graph.ts';
import type { Job } from './job.ts';
import type { Ledger } from './ledger.ts';
import { next, type Step } from './next.ts';
import { MERGE_CHECK, type Task } from './task.ts';
import { doctorTasks } from './tasks/doctor.ts';

/** Where every task of a job stands. */
export interface Outlook {
  tasks: Task[];
  done: Set<string>;
  /** Next steps, whether or not a wait stops them. */
  wanted: Step[];
  /** Next steps that nothing stops. */
  steps: Step[];
  /** The head passed pre-ship and was approved. Only this earns the required check's `success`. */
  approved: boolean;
}

export function outlook(job: Job): Outlook {
  const { ledger } = job;
  const tasks = graph(job);
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const standing = new Map<string, Step[] | 'done'>();

  const stand = (task: Task): Step[] | 'done' => {
    let found = standing.get(task.id);
    if (found) return found;
    const ready = task.needs.every((id) => {
      const needed = byId.get(id);
      return needed && stand(needed) === 'done';
    });
    // A task that has landed stays done, even while one that it needed is being redone.
    found = ready || task.delivers === 'code' ? next(task, ledger) : [];
    if (!ready && found !== 'done') found = [];
    standing.set(task.id, found);
    return found;
  };

  const done = new Set(tasks.filter((task) => stand(task) === 'done').map(({ id }) => id));
  const stepsOf = (task: Task) => [stand(task)].flatMap((found) => (found === 'done' ? [] : found));
  const wanted = ledger.end ? [] : tasks.flatMap(stepsOf);
  const unstoppable = [...doctorTasks(job), ...tasks.filter(({ id }) => ledger.end && id === MERGE_CHECK)];
  const steps = [...wanted.filter(({ task }) => !isStopped(ledger, task.id)), ...unstoppable.flatMap(stepsOf)];
  const isHeld = [...ledger.waits.values()].some(({ kind }) => kind === 'hold');
  return { tasks, done, wanted, steps, approved: done.has('ship') && !isHeld };
}

/** Gates and decisions are part of a task's own steps, and a provider's limit stops only agents. */
export const isStopped = (ledger: Ledger, task?: string) =>
  [...ledger.waits.values()].some(
    (wait) => (wait.kind === 'hold' || wait.kind === 'pause') && (!wait.task || wait.task === task),
  );
