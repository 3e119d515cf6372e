import type { Job } from '../job.ts';
import type { Limit } from './limit.ts';

/** Less than this buys nothing but a run that is cut off. */
export const LEAST_ALLOWANCE_USD = 0.1;

export function budgetOf({ ledger, config }: Job) {
  return { ...config.budget, ...ledger.budget };
}

/** What is neither spent nor promised to a running order. */
export function unreservedUsd(job: Job): number {
  const reserved = [...job.ledger.open.values()].reduce((sum, { allowanceUsd }) => sum + allowanceUsd, 0);
  return budgetOf(job).stop - job.ledger.spentUsd - reserved;
}

export const spendStop: Limit = ({ role }, job) =>
  role && budgetOf(job).stop - job.ledger.spentUsd < LEAST_ALLOWANCE_USD ? { rule: 'stop' } : undefined;

export const spendAlarm: Limit = ({ role }, job) =>
  role && !job.ledger.alarmCleared && job.ledger.spentUsd >= budgetOf(job).alarm ? { rule: 'alarm' } : undefined;
