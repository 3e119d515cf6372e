import { headChecks, headOf } from '../head.ts';
import type { Job } from '../job.ts';
import { byCause } from '../owners.ts';
import type { Task } from '../task.ts';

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
    route: byCause(job.ledger),
  };
}
