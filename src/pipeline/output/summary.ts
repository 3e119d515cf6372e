import type { PullSummary } from '../../schema/answers.ts';
import { sprintId, TaskId, taskOf } from '../../schema/task.ts';
import { needsDocWriter } from '../graph/release.ts';
import type { Job } from '../ledger/job.ts';
import type { Ledger } from '../ledger/ledger.ts';

/** The task that writes the change note and the pull request's summary. One does, so that sprints do not conflict. */
const closingTask = (job: Job) =>
  needsDocWriter(job) ? 'docs' : sprintId(Math.max(0, ...(job.ledger.plan?.sprints ?? []).map(({ sprint }) => sprint)));

export const isClosing = (job: Job, task: TaskId) => task === closingTask(job);

/** The doc writer answers for the change note even if the plan had no work for it. */
export const writesNote = (job: Job, task: TaskId) => isClosing(job, task) || taskOf(task).about === 'docs';

/** The newest summary that came with work which landed. */
export const pullSummaryOf = ({ tasks }: Ledger): PullSummary | undefined =>
  [...tasks.values()]
    .flatMap(({ products, landed }) =>
      products.filter(({ pullSummary, at }) => pullSummary && landed && at <= landed.at),
    )
    .toSorted((a, b) => a.at.localeCompare(b.at))
    .at(-1)?.pullSummary;
