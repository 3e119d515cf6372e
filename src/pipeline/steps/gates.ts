import type { NewFact } from '../../schema/fact.ts';
import type { Gate } from '../../schema/role.ts';
import type { Job } from '../ledger/job.ts';
import { passed, waitsOf, type Ledger } from '../ledger/ledger.ts';
import { lift, wait } from '../ledger/waits.ts';
import { isStopped, type JobProgress } from './progress.ts';

/** Opens the gate that the job has reached, and withdraws one whose content has changed. */
export function gateFacts({ ledger }: Job, { wanted }: JobProgress): NewFact[] {
  const [reached] = wanted.flatMap((step) =>
    step.kind === 'prove' && step.proof.kind === 'approval' ? [{ ...step.proof, task: step.task.id }] : [],
  );
  const open = waitsOf(ledger, 'gate');
  const stale = open.filter(({ key }) => key !== reached?.key);
  if (stale.length > 0) return lift(stale);
  if (!reached || open.length > 0 || isStopped(ledger, reached.task)) return [];

  const { gate, key, task, autoApproved } = reached;
  if (autoApproved)
    return [approve(ledger, { gate, key }), { type: 'noted', notice: { about: 'standing-approval', gate } }];
  return [wait(ledger, { kind: 'gate', task, gate, key, commit: ledger.head.commit })];
}

export const gateKey = (id: string) => `gate:${id}`;

/** The open gate, once GitHub shows it. Only then can an approval count. */
export function currentGate(ledger: Ledger) {
  const [gate] = waitsOf(ledger, 'gate');
  const opening = gate && ledger.published.get(gateKey(gate.id));
  if (!gate || !opening?.openedAt) return undefined;
  const isApproved = passed(ledger, gate.key);
  return { ...gate, openedAt: opening.openedAt, lastReview: opening.lastReview ?? 0, isApproved };
}

export const approve = (
  ledger: Ledger,
  { gate, key, review }: { gate: Gate; key: string; review?: number },
  by?: string,
  proof: 'approval' | 'signoff' = 'approval',
): NewFact => ({
  type: 'proved',
  evidence: {
    task: gate,
    proof,
    key,
    verdict: 'PASS',
    commit: ledger.head.commit,
    attempt: 0,
    findings: [],
    by,
    review,
  },
});
