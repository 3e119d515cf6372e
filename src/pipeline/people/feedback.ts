import { isDoc, isVisual } from '../../guards/paths.ts';
import type { RaisedFinding } from '../../schema/evidence.ts';
import type { NewFact } from '../../schema/fact.ts';
import type { Finding } from '../../schema/finding.ts';
import { keyOf } from '../../schema/hash.ts';
import { RECORDS_ROOT } from '../../schema/names.ts';
import type { Gate } from '../../schema/role.ts';
import { taskOf } from '../../schema/task.ts';
import { byCause } from '../graph/owners.ts';
import type { Job } from '../ledger/job.ts';
import { isDocsOnly, type Ledger } from '../ledger/ledger.ts';
import { progressOf } from '../steps/progress.ts';

/** One thing that a person asked for: a review's text, or one of its threads. */
export interface Remark {
  text: string;
  file?: string;
  line?: number;
  thread?: number;
}

/** The gate that a job is at, or on its way to. */
function gateAhead(job: Job): Gate {
  const { tasks, done } = progressOf(job);
  const unfinished = tasks.find(({ id }) => !done.has(id));
  return unfinished ? taskOf(unfinished.id).gate : 'ship';
}

/** One revision, carrying every remark to its owner. */
export function revise(job: Job, by: string, remarks: Remark[], gate = gateAhead(job)): NewFact {
  const { ledger } = job;
  const findings = remarks.map(({ text, file, line, thread }, index): RaisedFinding => {
    const title = (text.trim().split('\n')[0] ?? '').slice(0, 120) || 'Changes requested';
    const finding: Finding = { severity: 'high', cause: causeOf(ledger, gate, file), title, detail: text, file, line };
    const isAboutPrd = gate === 'prd' || (file?.startsWith(`${RECORDS_ROOT}/`) && file.endsWith('/prd.md'));
    const { owner } = isAboutPrd ? ({ owner: { task: 'prd', role: 'prd-writer' } } as const) : byCause(ledger)(finding);
    return { ...finding, id: `r${keyOf(ledger.seq, index).slice(0, 8)}`, owner, by, thread };
  });
  return { type: 'revised', gate, by, findings };
}

function causeOf(ledger: Ledger, gate: Gate, file: string | undefined): Finding['cause'] {
  if (gate !== 'ship' || file?.startsWith(`${RECORDS_ROOT}/`)) return 'spec';
  if (!file) return isDocsOnly(ledger) ? 'docs' : 'code';
  if (isDoc(file) || Object.values(ledger.plan?.pages ?? {}).includes(file)) return 'docs';
  return isVisual(file) ? 'ui' : 'code';
}
