import type { NewFact } from '../../schema/fact.ts';
import { isGreen } from '../../schema/result.ts';
import { checksOn } from '../graph/checks.ts';
import { releasePlan } from '../graph/release.ts';
import { verdictTask, type ChecksProof, type Subject, type Task } from '../graph/task.ts';
import { headOf } from '../ledger/head.ts';
import type { Job } from '../ledger/job.ts';
import { evidenceFor, ordersOf, passed, stateOf, type Ledger } from '../ledger/ledger.ts';
import { MOST_LOST_RUNS } from '../stopping-rules/failed-orders.ts';
import { preshipKey, preshipOf } from './ship.ts';

const id = 'merge-check';

const checksOf = (job: Job, code: string) => checksOn(job, code, headOf(job.ledger).after);

/**
 * Machine checks on what a merge would give, once the default branch has moved after pre-ship, and on what it gave.
 * It lands nothing and nothing needs it, so the gate stays open and an approval stands.
 */
export function mergeCheckTasks(job: Job): Task[] {
  const { ledger } = job;
  const { drift, end, head } = ledger;
  if (end) {
    const release = releaseOf(job);
    return release?.state === 'unchecked'
      ? [verdictTask({ id, inputs: release.proof.key, subject: release.subject, proofs: [[release.proof]] })]
      : [];
  }
  const isDue = drift && !drift.urgent && passed(ledger, preshipKey(job)) && !isMergeRed(job);
  if (!isDue || checksOf(job, head.code).checks.length === 0) return [];
  const merged = lastMerge(job);
  const subject = merged?.merges === drift.commit ? merged : undefined;
  const proofs = subject ? [[checksOf(job, subject.code)]] : [];
  return [verdictTask({ id, inputs: drift.commit, seed: drift.commit, subject, proofs })];
}

function lastMerge({ ledger }: Job) {
  const { candidate } = stateOf(ledger, id);
  return candidate?.baseCode === ledger.head.code ? candidate : undefined;
}

/** The last merge that was tried with this head failed, however far the default branch has moved since. */
export function isMergeRed(job: Job): boolean {
  const merged = lastMerge(job);
  const evidence = merged && job.ledger.evidence.get(checksOf(job, merged.code).key);
  return Boolean(merged?.conflicted.length) || (evidence !== undefined && evidence.verdict !== 'PASS');
}

/** The orders to check the merged commit. */
export const releaseChecks = ({ orders, end }: Ledger) =>
  [...orders.values()].filter(({ task, seq }) => task === id && end && seq > end.seq);

interface Release {
  version: string;
  subject: Subject;
  proof: ChecksProof;
  state: 'checked' | 'unchecked' | 'refused';
}

/** The release that a shipped job is to make, and whether the merged commit has passed its checks. */
export function releaseOf(job: Job): Release | undefined {
  const { ledger, config } = job;
  const { end } = ledger;
  if (end?.how !== 'shipped' || !end.commit || config.ship.release === 'none') return undefined;
  const version = preshipOf(job)?.version;
  if (!version || releasePlan(job).version === 'keep') return undefined;

  const { commit, code = ledger.head.code } = end;
  const proof = checksOf(job, code);
  const tries = releaseChecks(ledger).length;
  const isOver = ledger.evidence.has(proof.key) || (tries >= MOST_LOST_RUNS && ordersOf(ledger, id).length === 0);
  const isChecked = proof.checks.length === 0 || code === ledger.head.code || passed(ledger, proof.key);
  const state = isChecked ? 'checked' : isOver ? 'refused' : 'unchecked';
  return { version, proof, state, subject: { ...headOf(ledger), commit, code } };
}

export function refusedRelease(job: Job): NewFact[] {
  const { notices } = job.ledger;
  const release = releaseOf(job);
  if (release?.state !== 'refused' || notices.some(({ notice }) => notice.about === 'release-unchecked')) return [];
  const red = evidenceFor(job.ledger, 'checks', release.proof.key)?.checks.filter(
    (check) => !isGreen(check) && check.status !== 'not-run',
  );
  const cause = red ? undefined : releaseChecks(job.ledger)[0]?.closed?.detail;
  return [
    { type: 'noted', notice: { about: 'release-unchecked', failed: (red ?? []).map(({ name }) => name), cause } },
  ];
}
