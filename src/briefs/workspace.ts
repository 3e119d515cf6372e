import type { OrderRequest } from '../pipeline/orders/request.ts';
import { isJudge, writesFiles } from '../schema/role.ts';
import { listing, paragraphs, section, type Part } from './prose.ts';

const continuesWork = ({ from }: OrderRequest) => from.commit !== from.since;

/** Whoever has no contract works on the job as a whole. A merge is about the default branch's changes instead. */
const seesWholeJob = ({ role, task }: OrderRequest) =>
  role !== undefined && writesFiles(role) && !task.contract && !task.seed;

/** What `git diff base` compares with in an agent's workspace. */
export function diffBase(request: OrderRequest, upstream: string | undefined): string | undefined {
  const { role, from } = request;
  if (seesWholeJob(request)) return upstream;
  return role && (isJudge(role) || (writesFiles(role) && continuesWork(request))) ? from.since : undefined;
}

/** The state in which a builder or doc writer finds its files. */
export const describeWorkspace = (request: OrderRequest): Part =>
  paragraphs(
    seesWholeJob(request) &&
      section("The job's changes", '`git diff base` shows all that this job has changed. Read it first.'),
    continuesWork(request) &&
      section('Earlier work', 'Your workspace holds the work so far, and `git diff base` shows it. Do not start over.'),
    listing(
      'Conflicted files',
      'Newer work was merged in, and git left markers in these. Keep the intent of both sides, and leave no marker.',
      request.reason === 'conflict' ? request.from.conflicted : [],
    ),
  );
