import type { Diagnosis } from '../../schema/diagnosis.ts';
import type { NewFact } from '../../schema/fact.ts';
import type { ProofTicket } from '../../schema/work.ts';
import type { Job } from '../ledger/job.ts';
import type { Delivery } from './delivery.ts';

/** However its run ends, `/slipway doctor` has its answer: it is never tried again. */
export function readDiagnoses({ ledger }: Job, { ticket, result }: Delivery<ProofTicket>): NewFact[] {
  const failure: Diagnosis = {
    name: 'Runner',
    status: 'fail',
    detail: result.detail ?? 'The run did not finish.',
    fix: 'Read the log of the run. `slipway runner` prepares a runner, and `slipway init` writes the workflow.',
  };
  const diagnoses = [...result.diagnoses, ...(result.ending === 'complete' ? [] : [failure])];
  const evidence = {
    task: ticket.task,
    proof: 'doctor' as const,
    key: ticket.key,
    verdict: diagnoses.some(({ status }) => status === 'fail') ? ('FAIL' as const) : ('PASS' as const),
    commit: ticket.from.commit,
    attempt: ticket.attempt,
    order: ticket.id,
    findings: [],
  };
  return [
    { type: 'proved', evidence },
    { type: 'noted', notice: { about: 'doctor', diagnoses }, on: ledger.doctor?.on },
  ];
}
