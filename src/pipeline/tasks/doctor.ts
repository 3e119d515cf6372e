import { keyOf } from '../../schema/hash.ts';
import { verdictTask, type Task } from '../graph/task.ts';
import { headOf } from '../ledger/head.ts';
import type { Job } from '../ledger/job.ts';

/** `/slipway doctor` runs beside any job, or without one. */
export function doctorTasks({ ledger }: Job): Task[] {
  if (!ledger.doctor) return [];
  const { commit, code, seq } = ledger.doctor;
  const key = keyOf('doctor', seq);
  if (ledger.evidence.has(key)) return [];
  const subject = { ...headOf(ledger), commit, code, base: commit, baseCode: code, since: commit };
  return [verdictTask({ id: 'doctor', inputs: key, subject, proofs: [[{ kind: 'doctor', name: 'doctor', key }]] })];
}
