import { z } from 'zod';
import type { Gate } from './role.ts';

interface TaskDefinition {
  /** What people call it. */
  name: string;
  /** If a job can have several, as in `sprint:2`: the first whose name shows its number. */
  numberedFrom?: number;
  /** The part of the job that people see it as. */
  stage: string;
  /** What it makes or examines. `job` is all of the job's work together, and `base` the project without it. */
  about: 'document' | 'code' | 'docs' | 'job' | 'base' | 'runner';
  /** The gate at which a person sees what came of it. */
  gate: Gate;
  /**
   * `line`: shipping waits for it. `queue`: it serves other tasks, and is in no graph.
   * `aside`: it keeps nobody waiting, uses none of the job's time, and may outlast the job.
   * `apart`: it needs no job, and no stopping rule applies to it.
   */
  runs: 'line' | 'queue' | 'aside' | 'apart';
}

/** Every kind of task, in the order in which a job meets them. `pipeline/graph/graph.ts` says what each does. */
export const TASKS = {
  prd: { name: 'PRD', stage: 'prd', about: 'document', gate: 'prd', runs: 'line' },
  survey: { name: 'survey', stage: 'plan', about: 'base', gate: 'plan', runs: 'line' },
  plan: { name: 'plan', stage: 'plan', about: 'document', gate: 'plan', runs: 'line' },
  sprint: { name: 'sprint', numberedFrom: 1, stage: 'build', about: 'code', gate: 'ship', runs: 'line' },
  landing: { name: 'landing', stage: 'build', about: 'job', gate: 'ship', runs: 'queue' },
  review: { name: 'review', numberedFrom: 2, stage: 'review', about: 'job', gate: 'ship', runs: 'line' },
  fix: { name: 'fix', numberedFrom: 1, stage: 'fix', about: 'code', gate: 'ship', runs: 'line' },
  sync: { name: 'sync', stage: 'sync', about: 'code', gate: 'ship', runs: 'line' },
  suite: { name: 'full suite', stage: 'ship', about: 'job', gate: 'ship', runs: 'line' },
  docs: { name: 'docs', stage: 'docs', about: 'docs', gate: 'ship', runs: 'line' },
  ship: { name: 'pre-ship', stage: 'ship', about: 'job', gate: 'ship', runs: 'line' },
  'merge-check': { name: 'merge with the default branch', stage: 'ship', about: 'job', gate: 'ship', runs: 'aside' },
  doctor: { name: 'doctor', stage: 'ship', about: 'runner', gate: 'ship', runs: 'apart' },
} as const satisfies Record<string, TaskDefinition>;

export type TaskKind = keyof typeof TASKS;
export type TaskKindWith<Traits> = { [K in TaskKind]: (typeof TASKS)[K] extends Traits ? K : never }[TaskKind];
export type Stage = (typeof TASKS)[TaskKind]['stage'];

type Numbered = TaskKindWith<{ numberedFrom: number }>;
export type TaskId = Exclude<TaskKind, Numbered> | `${Numbered}:${number}`;

const ids = Object.entries(TASKS).map(([kind, task]) => ('numberedFrom' in task ? `${kind}:\\d+` : kind));
export const TaskId = z.string().regex(new RegExp(`^(${ids.join('|')})$`)) as z.ZodType<TaskId>;

export const taskOf = (id: TaskId): TaskDefinition & { stage: Stage } => TASKS[id.replace(/:.*/, '') as TaskKind];
export const numberOf = (id: TaskId) => Number(id.split(':')[1]);

export const sprintId = (sprint: number): TaskId => `sprint:${sprint}`;
export const sprintOf = (id: TaskId | undefined) => (id && taskOf(id) === TASKS.sprint ? numberOf(id) : undefined);
