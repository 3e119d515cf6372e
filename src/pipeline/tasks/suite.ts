import { byCause } from '../graph/owners.ts';
import type { Task } from '../graph/task.ts';
import { headChecks, headOf } from '../ledger/head.ts';
import type { Job } from '../ledger/job.ts';

/** The head passes every machine check. Landings leave that evidence behind; a person's push does not. */
export function suiteTask(job: Job, needs: string[]): Task {
  const proof = headChecks(job);
  return {
    id: 'suite',
    needs,
    owns: [],
    inputs: proof.key,
    delivers: 'verdict',
    producers: [],
    subject: headOf(job.ledger),
    proofs: proof.checks.length > 0 ? [[proof]] : [],
    ownerOf: byCause(job.ledger),
  };
}
