import type { Route } from '../../schema/route.ts';
import { TASKS, type TaskKindWith } from '../../schema/task.ts';
import type { Job } from '../ledger/job.ts';
import { docsTasks } from '../tasks/docs.ts';
import { evaluationTask } from '../tasks/evaluation.ts';
import { fixTasks } from '../tasks/fix.ts';
import { mergeCheckTasks } from '../tasks/merge-check.ts';
import { planTask } from '../tasks/plan.ts';
import { prdTask } from '../tasks/prd.ts';
import { reviewTasks } from '../tasks/review.ts';
import { shipTask } from '../tasks/ship.ts';
import { sprintTask } from '../tasks/sprint.ts';
import { suiteTask } from '../tasks/suite.ts';
import { surveyTasks } from '../tasks/survey.ts';
import { syncTasks } from '../tasks/sync.ts';
import { idsOf, type Task } from './task.ts';

type Kind = TaskKindWith<{ runs: 'line' | 'aside' }>;

/** A verdict waits for its findings to be mended, so whatever does the mending cannot wait for verdicts. */
const withoutVerdicts = (tasks: Task[]) => idsOf(tasks.filter(({ delivers }) => delivers !== 'verdict'));

/** Makes a job's tasks of one kind, given those that come earlier. */
const MAKERS: Record<Kind, (job: Job, earlier: Task[]) => Task | Task[]> = {
  prd: prdTask,
  survey: surveyTasks,
  plan: (job, earlier) => planTask(job, idsOf(earlier)),
  sprint: (job) => (job.ledger.plan?.sprints ?? []).map((contract) => sprintTask(job, contract)),
  review: (job, earlier) => reviewTasks(job, idsOf(earlier)),
  fix: (job, earlier) => fixTasks(job, withoutVerdicts(earlier)),
  sync: (job, earlier) => syncTasks(job, idsOf(earlier)),
  suite: (job, earlier) => suiteTask(job, withoutVerdicts(earlier)),
  docs: (job, earlier) => docsTasks(job, idsOf(earlier)),
  ship: (job, earlier) => shipTask(job, idsOf(earlier)),
  // While the default branch is being merged in, that merge is the one to check.
  'merge-check': (job, earlier) => (earlier.some(({ seed }) => seed) && !job.ledger.end ? [] : mergeCheckTasks(job)),
};

function lineWithout(...skipped: Kind[]) {
  const kinds = Object.keys(TASKS).filter((kind): kind is Kind => kind in MAKERS);
  return (job: Job) =>
    kinds.reduce(
      (tasks: Task[], kind) => (skipped.includes(kind) ? tasks : tasks.concat(MAKERS[kind](job, tasks))),
      [],
    );
}

const GRAPHS: Record<Route, (job: Job) => Task[]> = {
  prd: lineWithout('survey'),
  plan: lineWithout('survey'),
  build: lineWithout(),
  docs: lineWithout('survey', 'plan', 'review'),
  eval: (job) => (job.ledger.planDraft?.plan.sprints ?? []).map((contract) => evaluationTask(job, contract)),
};

/** The job's tasks as they stand now, in order. */
export const graph = (job: Job): Task[] => (job.ledger.route ? GRAPHS[job.ledger.route](job) : []);
