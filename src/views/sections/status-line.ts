import type { Job } from '../../pipeline/ledger/job.ts';
import { stateOf, type OrderState } from '../../pipeline/ledger/ledger.ts';
import { runningMs } from '../../pipeline/stopping-rules/clock.ts';
import { budgetOf } from '../../pipeline/stopping-rules/spend.ts';
import { TaskId } from '../../schema/task.ts';
import { dotted, type Part } from '../text/markdown.ts';
import { dollars, minutes, roundDollars } from '../text/units.ts';

const estimatedUsd = ({ ledger }: Job) =>
  [...ledger.orders.values()].reduce((sum, { closed }) => sum + (closed?.estimated ? closed.costUsd : 0), 0);

const spent = (job: Job) => `${estimatedUsd(job) > 0 ? '≈' : ''}${dollars(job.ledger.spentUsd)}`;

/** As of the last fact, so that the same ledger always reads the same. */
export const runningTime = (job: Job) => minutes(runningMs({ ...job, now: new Date(job.ledger.at ?? 0) }));

/** `#41 · sprint 2 · held · attempt 2/3 · $3.10 · 38m` */
export const statusLine = (job: Job, ...parts: Part[]) =>
  dotted(`#${job.ledger.issue}`, ...parts, spent(job), runningTime(job));

export function spendInFull(job: Job): string {
  const { target, alarm, stop } = budgetOf(job);
  const estimated = estimatedUsd(job);
  return dotted(
    `${dollars(job.ledger.spentUsd)}${estimated > 0 ? ` (${dollars(estimated)} of it estimated)` : ''}`,
    job.ledger.spentUsd > target ? `over the ${roundDollars(target)} target` : `target ${roundDollars(target)}`,
    !job.ledger.alarmCleared && alarm < stop && `alarm ${roundDollars(alarm)}`,
    `stop ${roundDollars(stop)}`,
  );
}

/** Attempts are numbered for good, so the last one allowed moves on when a person grants fresh ones. */
export function attemptOf({ ledger, config }: Job, task: TaskId, order?: OrderState): Part {
  const { attempts, charged } = stateOf(ledger, task);
  const attempt = order?.attempt ?? attempts;
  return attempt > 0 && `attempt ${attempt}/${Math.max(attempt, attempts - charged + config.loops)}`;
}
