import type { Run } from '../../github/runs.ts';
import type { OrderState } from '../../pipeline/ledger/ledger.ts';
import { COPY_STEP } from '../../schema/names.ts';
import { DISK_FULL, readRunLog } from '../../schema/run-log.ts';
import type { RepoContext } from '../context.ts';

const NO_ACTION = "The runner lacks the workflow's version of the Action. Run `slipway runner --action-only` there.";
/** The runner's own first step. */
const SETUP_STEP = 'Set up job';

interface Explanation {
  cause: 'disk' | 'no-action' | 'other';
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
  const ended = isRerun
    ? 'The run was run again'
    : `The run ${run.conclusion ? `ended as ${run.conclusion}` : 'would not stop'}`;
  if (!job?.steps.length) {
    const mayHaveRun = order.runningSince !== undefined || (isRerun && !job);
    const what = mayHaveRun ? `its result is ${reason}` : 'it never started';
    return { cause: 'other', detail: `${ended}, and ${what}: ${run.url}`, costUsd: mayHaveRun ? null : 0 };
  }

  const hasFailedAt = (step: string) =>
    job.steps.some(({ name, conclusion }) => name === step && conclusion === 'failure');
  const { failure, isDiskFull, ...logged } = readRunLog((await client.jobLog(job.id)) ?? '');
  const costUsd = hasFailedAt(SETUP_STEP) || hasFailedAt(COPY_STEP) ? 0 : logged.costUsd;
  if (isDiskFull) return { cause: 'disk', detail: `${DISK_FULL}\n\n${failure}\n${run.url}`, costUsd };
  if (hasFailedAt(COPY_STEP)) return { cause: 'no-action', detail: `${NO_ACTION} ${run.url}`, costUsd };
  const detail = [failure, `${ended}, and its result is ${reason}: ${run.url}`].filter(Boolean).join('\n');
  return { cause: 'other', detail, costUsd };
}
