import type { RaisedFinding } from '../../schema/evidence.ts';
import { TaskId } from '../../schema/task.ts';
import { ownedBy, type Ledger, type Source, type TrackedFinding } from '../ledger/ledger.ts';
import { taskIn } from './state.ts';

export function raise(ledger: Ledger, raiser: TaskId | 'person', source: Source, findings: RaisedFinding[]): void {
  for (const finding of findings) {
    const known = ledger.findings.get(finding.id);
    // One lens noting what another found blocking does not let it go.
    if (!finding.owner && known?.state === 'due' && known.source !== source) continue;
    const asks = finding.question && known?.decision === undefined;
    const state: TrackedFinding['state'] = !finding.owner ? 'note' : asks ? 'asking' : 'due';
    ledger.findings.set(finding.id, {
      ...finding,
      raiser,
      source,
      state,
      fixes: known?.fixes ?? 0,
      decision: known?.decision,
    });
  }
}

/** A proof that runs again closes whatever it found before and no longer finds. */
export function recheck(ledger: Ledger, raiser: TaskId, source: Source, findings: RaisedFinding[]): void {
  const { found } = taskIn(ledger, raiser);
  for (const { id } of found.get(source) ?? []) {
    const known = ledger.findings.get(id);
    if (known?.source === source && !known.deferred) known.state = 'closed';
  }
  found.set(source, findings);
  raise(ledger, raiser, source, findings);
}

export function markAddressed(ledger: Ledger, answers: { id: string; reply?: string }[]): void {
  for (const { id, reply } of answers) {
    const finding = ledger.findings.get(id);
    if (finding?.state === 'due') Object.assign(finding, { state: 'answered', fixes: finding.fixes + 1, reply });
  }
}

export function markUnaddressed(ledger: Ledger, answers: { id: string }[]): void {
  for (const { id } of answers) {
    const finding = ledger.findings.get(id);
    if (finding?.state === 'answered') finding.state = 'due';
  }
}

/** The task is gone, and takes with it whatever it had to answer. */
export function dismiss(ledger: Ledger, task: TaskId): void {
  for (const finding of ownedBy(ledger, task)) finding.state = 'closed';
}

export function settle(ledger: Ledger, task: TaskId): void {
  for (const finding of ownedBy(ledger, task)) {
    if (finding.state === 'answered') Object.assign(finding, { state: 'closed', fixedSeq: ledger.seq });
  }
}
