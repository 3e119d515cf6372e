import { verdictTask, type Task } from '../graph/task.ts';
import { headChecks, headOf } from '../ledger/head.ts';
import type { Job } from '../ledger/job.ts';

/** A planner's order shows how the base stands. Where people wrote the contracts, this does, for the plan gate. */
export function surveyTasks(job: Job): Task[] {
  const { ledger } = job;
  const proof = headChecks(job);
  const isTried = [...ledger.orders.values()].some(
    ({ task, closed }) => task === 'survey' && closed?.ending === 'complete',
  );
  if (ledger.plan || isTried || proof.checks.length === 0) return [];
  return [verdictTask({ id: 'survey', needs: ['prd'], inputs: proof.key, subject: headOf(ledger), proofs: [[proof]] })];
}
