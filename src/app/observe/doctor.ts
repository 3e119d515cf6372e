import { record, type Draft } from '../../pipeline/job.ts';
import type { OrderState } from '../../pipeline/ledger.ts';
import type { Diagnosis, Result } from '../../schema/result.ts';
import type { Pass } from '../site.ts';

/** `/slipway doctor` gets one run. If that fails, the failure is the diagnosis. */
export async function reportDoctor(pass: Pass, job: Draft, ticket: OrderState, result: Result): Promise<void> {
  const failed: Diagnosis = {
    name: 'Runner',
    status: 'fail',
    detail: result.detail ?? 'The run gave no result.',
    fix: 'Read the log of the run. `slipway runner` prepares a runner, and `slipway init` writes the workflow.',
  };
  const diagnoses = [...(await pass.diagnose()), ...(result.ending === 'complete' ? result.diagnoses : [failed])];
  const { task, key = '', attempt, from } = ticket;
  const verdict = diagnoses.some(({ status }) => status === 'fail') ? 'NEEDS_WORK' : 'PASS';
  record(
    job,
    { type: 'proved', evidence: { task, proof: task, key, verdict, commit: from.commit, attempt, findings: [] } },
    { type: 'noted', notice: { about: 'doctor', diagnoses }, on: job.ledger.doctor?.on },
  );
}
