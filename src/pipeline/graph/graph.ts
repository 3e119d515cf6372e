import type { Job } from '../ledger/job.ts';
import { ownedBy } from '../ledger/ledger.ts';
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
import type { Task } from './task.ts';

const ids = (...tasks: Task[][]) => tasks.flat().map(({ id }) => id);

/** The job's tasks as they stand now, in the order of the line. */
export function graph(job: Job): Task[] {
  const { route, planDraft, plan } = job.ledger;
  if (!route) return [];
  if (route === 'eval') return (planDraft?.plan.sprints ?? []).map((contract) => evaluationTask(job, contract));

  const survey = surveyTasks(job);
  const documents = route === 'docs' ? [prdTask(job)] : [prdTask(job), ...survey, planTask(job, ids(survey))];
  const sprints = (plan?.sprints ?? []).map((contract) => sprintTask(job, contract));
  const built = ids(documents, sprints);
  const reviews = route === 'docs' ? [] : reviewTasks(job, built);
  const fixes = fixTasks(job, built);
  const sync = syncTasks(job, [...built, ...ids(reviews, fixes)]);
  const suite = suiteTask(job, [...built, ...ids(fixes, sync)]);
  // Docs wait for a green head, unless it is the doc writer who must make it so.
  const mendsSuite = ownedBy(job.ledger, 'docs').some(({ raiser }) => raiser === suite.id);
  const docs = docsTasks(job, [...built, ...ids(reviews, fixes, sync, mendsSuite ? [] : [suite])]);
  const line = [...documents, ...sprints, ...reviews, ...fixes, ...sync, suite, ...docs];
  return [...line, shipTask(job, ids(line)), ...(sync.length > 0 && !job.ledger.end ? [] : mergeCheckTasks(job))];
}
