import type { TaskId } from '../../schema/task.ts';
import { byCause } from '../graph/owners.ts';
import { verdictTask, type Task } from '../graph/task.ts';
import { headChecks, headOf } from '../ledger/head.ts';
import type { Job } from '../ledger/job.ts';

/** The head passes every machine check. Landings leave that evidence behind; a person's push does not. */
export function suiteTask(job: Job, needs: TaskId[]): Task {
  const proof = headChecks(job);
  const proofs = proof.checks.length > 0 ? [[proof]] : [];
  const { ledger } = job;
  return verdictTask({
    id: 'suite',
    needs,
    inputs: proof.key,
    subject: headOf(ledger),
    proofs,
    ownerOf: byCause(ledger),
  });
}
