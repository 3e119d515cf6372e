import type { Contract } from '../../schema/contract.ts';
import { sprintId } from '../../schema/task.ts';
import { judgeProof } from '../graph/proofs.ts';
import { verdictTask, type Task } from '../graph/task.ts';
import { documentKey } from '../ledger/document-key.ts';
import { headOf } from '../ledger/head.ts';
import type { Job } from '../ledger/job.ts';
import { judgesOf } from './sprint.ts';

/** `/slipway eval`: any verdict ends it, and no finding has an owner. */
export function evaluationTask(job: Job, contract: Contract): Task {
  const { evidence } = job.ledger;
  const id = sprintId(contract.sprint);
  const subject = headOf(job.ledger);
  const judges = judgesOf(contract);
  const unanswered = judges
    .map((judge) => judgeProof(job, subject, { task: id, contract, judges }, judge))
    .filter(({ key, checks }) => !evidence.has(key) && evidence.get(checks?.key ?? '')?.verdict !== 'NEEDS_WORK');
  return verdictTask({ id, inputs: documentKey(contract), subject, proofs: [unanswered], contract });
}
