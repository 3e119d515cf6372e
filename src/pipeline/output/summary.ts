import type { PullSummary } from '../../schema/answers.ts';
import { needsDocWriter } from '../graph/release.ts';
import { sprintId } from '../graph/task.ts';
import type { Job } from '../ledger/job.ts';
import type { Ledger } from '../ledger/ledger.ts';

/** The task that writes the change note and the pull request's summary. One does, so that sprints do not conflict. */
export const closingTask = (job: Job) =>
  needsDocWriter(job) ? 'docs' : sprintId(Math.max(0, ...(job.ledger.plan?.sprints ?? []).map(({ sprint }) => sprint)));

/** The newest summary that came with work which landed. */
export const pullSummaryOf = ({ tasks }: Ledger): PullSummary | undefined =>
  [...tasks.values()]
    .flatMap(({ products, landed }) =>
      products.filter(({ pullSummary, at }) => pullSummary && landed && at <= landed.at),
    )
    .toSorted((a, b) => a.at.localeCompare(b.at))
    .at(-1)?.pullSummary;
