import type { Job } from '../ledger/job.ts';
import type { StoppingRule } from './rule.ts';

/** Less than this buys nothing but a run that is cut off. */
export const LEAST_ALLOWANCE_USD = 0.1;

export function budgetOf({ ledger, config }: Job) {
  return { ...config.budget, ...ledger.budget };
}

/** What is spent, or promised to a running order. */
export const committedUsd = ({ ledger }: Job) =>
  [...ledger.open.values()].reduce((sum, { allowanceUsd }) => sum + allowanceUsd, ledger.spentUsd);

/** Rounded, so that exactly ten cents is not a hair less. */
export const unreservedUsd = (job: Job) => Math.round((budgetOf(job).stop - committedUsd(job)) * 1e6) / 1e6;

export const isAtStop = (job: Job) => budgetOf(job).stop - job.ledger.spentUsd < LEAST_ALLOWANCE_USD;
export const isAtAlarm = (job: Job) => !job.ledger.alarmCleared && job.ledger.spentUsd >= budgetOf(job).alarm;

/** Runs that failed, and were charged an estimate, may be all that brought the spend so far. */
function estimates({ ledger }: Job): string | undefined {
  const failed = [...ledger.orders.values()].flatMap(({ closed }) =>
    closed?.estimated && closed.ending !== 'complete' ? closed : [],
  );
  const [first] = failed;
  if (!first) return undefined;
  const sum = failed.reduce((total, { costUsd }) => total + costUsd, 0);
  return `$${sum.toFixed(2)} of it is an estimate, for runs that ended without saying what they cost. The first:\n${first.detail ?? first.ending}`;
}

export const spendStop: StoppingRule = ({ role }, job) =>
  role && isAtStop(job) ? { rule: 'stop', detail: estimates(job) } : undefined;

export const spendAlarm: StoppingRule = ({ role }, job) =>
  role && isAtAlarm(job) ? { rule: 'alarm', detail: estimates(job) } : undefined;
