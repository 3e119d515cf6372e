import type { FactOf } from '../../schema/fact.ts';
import type { CheckResult } from '../../schema/result.ts';
import { checksOn } from '../graph/checks.ts';
import { verdictTask, type Task } from '../graph/task.ts';
import { headOf } from '../ledger/head.ts';
import type { Job } from '../ledger/job.ts';
import { evidenceFor, ordersOf, stateOf } from '../ledger/ledger.ts';
import { toProve, type OrderRequest } from '../orders/request.ts';

export type LandingStep =
  | { kind: 'stack'; tasks: Task[] }
  | { kind: 'check'; request: OrderRequest }
  | { kind: 'push'; tasks: Task[]; batch: FactOf<'stacked'> }
  | { kind: 'split'; tasks: Task[] }
  | { kind: 'bounce'; task: Task; checks: CheckResult[] };

/** The one queue that moves the PR branch's code, and only to a tree that machine checks passed. */
export function landingStep(job: Job, ready: Task[]): LandingStep | undefined {
  const { ledger } = job;
  const { batch } = ledger;
  if (ready.length === 0 || ordersOf(ledger, 'landing').length > 0) return undefined;

  const tasks = (batch?.batch ?? []).flatMap(
    ({ task, candidate }) => ready.find(({ id, subject }) => id === task && subject?.commit === candidate) ?? [],
  );
  if (batch?.ontoCode !== ledger.head.code || tasks.length !== batch.batch.length) {
    const single = ready.find(({ id }) => stateOf(ledger, id).single);
    return { kind: 'stack', tasks: single ? [single] : ready };
  }

  const head = headOf(ledger);
  const arriving = tasks.flatMap(({ contract }) => contract ?? []);
  const proof = checksOn(job, batch.code, head.after, arriving);
  const evidence = evidenceFor(ledger, 'checks', proof.key);
  if (proof.checks.length === 0 || evidence?.verdict === 'PASS') return { kind: 'push', tasks, batch };

  const [first] = tasks;
  if (first && evidence && evidence.seq > batch.seq) {
    return tasks.length > 1 ? { kind: 'split', tasks } : { kind: 'bounce', task: first, checks: evidence.checks };
  }
  const subject = { ...head, commit: batch.commit, code: batch.code };
  const queue = verdictTask({ id: 'landing', inputs: proof.key, subject, proofs: [[proof]] });
  return { kind: 'check', request: toProve(ledger, queue, proof) };
}
