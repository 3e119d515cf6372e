import { keyOf } from '../../schema/hash.ts';
import type { TaskId } from '../../schema/task.ts';
import { byCause } from '../graph/owners.ts';
import { approval } from '../graph/proofs.ts';
import { releasePlan } from '../graph/release.ts';
import { verdictTask, type Proof, type Task } from '../graph/task.ts';
import { wholeDiff } from '../ledger/head.ts';
import type { Job } from '../ledger/job.ts';
import { evidenceFor } from '../ledger/ledger.ts';

export function preshipKey(job: Job): string {
  const { ledger, config } = job;
  const { version, note } = releasePlan(job);
  // A job with no recorded style keeps the key that its evidence was stored under.
  const release = ledger.start?.style ? { version, note } : config.ship.version !== false;
  return keyOf('preship', ledger.head.code, ledger.base, ledger.plan?.bump, release, config.gates.signoff);
}

export const ciKey = (job: Job) =>
  keyOf('ci', preshipKey(job), ...job.ledger.ciChanges, ...job.config.ship.ignoreChecks);

export const mergeKey = (commit: string) => `merge:${commit}`;
/** What came of asking GitHub to merge the head. */
export const mergeReceipt = ({ ledger }: Job) => ledger.published.get(mergeKey(ledger.head.commit));

export const preshipOf = (job: Job) => evidenceFor(job.ledger, 'preship', preshipKey(job));
export const ciOf = (job: Job) => evidenceFor(job.ledger, 'ci', ciKey(job));
export const signoffsOf = (job: Job) => preshipOf(job)?.signoffs ?? [];

export const shipApproval = (job: Job) =>
  approval(job.ledger, 'ship', job.ledger.reviewedCode, { signoffs: signoffsOf(job).map(({ key }) => key) });

export function shipTask(job: Job, needs: TaskId[]): Task {
  const { ledger } = job;
  const gate = shipApproval(job);
  const ci: Proof = { kind: 'ci', name: 'ci', key: ciKey(job) };
  // CI that skips drafts starts only once the gate opens.
  const lastLook = { ...ci, key: keyOf(ci.key, gate.key) };
  return verdictTask({
    id: 'ship',
    needs,
    inputs: ledger.head.code,
    subject: wholeDiff(ledger),
    proofs: [
      [{ kind: 'preship', name: 'preship', key: preshipKey(job) }],
      ...(ledger.withheldFrom.length > 0 ? [[gate], [ci]] : [[ci], [gate], [lastLook]]),
    ],
    ownerOf: byCause(ledger),
  });
}

/** The ship gate has been passed, and only the last look at CI remains. */
export const isLastLook = (job: Job, step: { kind: string; proof?: Proof }) =>
  step.proof?.kind === 'ci' && step.proof.key !== ciKey(job);
