import type { Run } from '../../github/runs.ts';
import { record, type MutableJob } from '../../pipeline/ledger/job.ts';
import type { OrderState } from '../../pipeline/ledger/ledger.ts';
import { hold, type Hold } from '../../pipeline/ledger/waits.ts';
import { COPY_STEP } from '../../schema/names.ts';
import { DISK_FULL, readRunLog } from '../../schema/run-log.ts';
import { taskOf } from '../../schema/task.ts';
import type { HoldRule } from '../../schema/wait.ts';
import { explainProblem, RUNNERS_FORBIDDEN } from '../../schema/workflow-problems.ts';
import type { RepoContext } from '../context.ts';

const NO_ACTION = "The runner lacks the workflow's version of the Action. Run `slipway runner --action-only` there.";
/** The runner's own first step. */
const SETUP_STEP = 'Set up job';

interface Explanation {
  /** A cause that only a person can remove is named for its hold. */
  cause: Extract<HoldRule, 'environment' | 'workflow' | 'stuck-run' | 'artifact-quota'> | 'no-action' | 'other';
  detail: string;
  /** Null unless the run's steps or its log prove it. */
  costUsd: number | null;
}

/** Why a run left no result, and what it cost, as far as GitHub can show. */
export async function explainMissing(
  { client }: RepoContext,
  order: OrderState,
  run: Run,
  reason: string,
): Promise<Explanation> {
  const job = await client.jobOf(run.id, order.binding?.attempt ?? 1);
  const isRerun = run.attempt > (order.binding?.attempt ?? 1);
  if (!isRerun && run.conclusion === 'startup_failure')
    return {
      cause: 'workflow',
      detail: explainProblem('forbidden', `The run's page says which: ${run.url}`),
      costUsd: 0,
    };

  const ended = isRerun
    ? 'The run was run again'
    : `The run ${run.conclusion ? `ended as ${run.conclusion}` : `stayed ${run.status}`}`;
  const isUnfinished = !isRerun && run.status !== 'completed' && !job?.completedAt;
  // One that was withdrawn before it started is no longer anybody's concern.
  const cause = isUnfinished && (order.runningSince || !order.stoppingSince) ? 'stuck-run' : 'other';
  if (!job?.steps.length) {
    if (order.runningSince !== undefined || (isRerun && !job))
      return { cause, detail: `${ended}, and its result is ${reason}: ${run.url}`, costUsd: null };
    const why = job ? `No runner took it. ${RUNNERS_FORBIDDEN}` : 'GitHub gave it no job.';
    return { cause, detail: `${ended}, and it never started: ${run.url}\n${why}`, costUsd: 0 };
  }

  const hasFailedAt = (step: string) =>
    job.steps.some(({ name, conclusion }) => name === step && conclusion === 'failure');
  const { failure, isDiskFull, isQuotaFull, isForbidden, ...logged } = readRunLog((await client.jobLog(job.id)) ?? '');
  const costUsd = hasFailedAt(SETUP_STEP) || hasFailedAt(COPY_STEP) ? 0 : logged.costUsd;
  const evidence = `${failure}\n${run.url}`;
  if (isDiskFull) return { cause: 'environment', detail: `${DISK_FULL}\n\n${evidence}`, costUsd };
  if (isQuotaFull) return { cause: 'artifact-quota', detail: evidence, costUsd };
  if (isForbidden) return { cause: 'workflow', detail: explainProblem('forbidden', evidence), costUsd };
  if (hasFailedAt(COPY_STEP)) return { cause: 'no-action', detail: `${NO_ACTION} ${run.url}`, costUsd };
  const detail = [failure, `${ended}, and its result is ${reason}: ${run.url}`].filter(Boolean).join('\n');
  return { cause, detail, costUsd };
}

/** Holds the job for what stopped an order. A finished job has no holds, and `doctor` reports the cause instead. */
export function holdForOrder(job: MutableJob, order: OrderState, held: Hold): void {
  if (!job.ledger.end && taskOf(order.task).runs !== 'apart') record(job, ...hold(job.ledger, held));
}
