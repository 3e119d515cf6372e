import { TaskId, taskOf } from '../../schema/task.ts';
import { toProducers } from '../graph/owners.ts';
import { candidateProofs } from '../graph/proofs.ts';
import type { Task } from '../graph/task.ts';
import type { Job } from '../ledger/job.ts';
import { passed, stateOf } from '../ledger/ledger.ts';
import { isMergeRed } from './merge-check.ts';
import { mergeReceipt, preshipKey, shipApproval } from './ship.ts';

const BOTH_SIDES_KEPT = {
  id: 'S1',
  text: "The merge keeps the intent of both sides: nothing from the default branch or from this job's work is lost.",
};

const MOST_OVERTAKEN = 2;

/** A branch that moves during every merge would starve the job, so its conflicts then wait until the job is approved. */
function isPressing(job: Job): boolean {
  const { drift, overtakenMerges } = job.ledger;
  if (drift?.released || mergeReceipt(job)?.isBehind) return true;
  const mayMerge = overtakenMerges < MOST_OVERTAKEN || passed(job.ledger, shipApproval(job).key);
  return mayMerge && drift !== undefined && (drift.urgent || isMergeRed(job));
}

/**
 * Merges the default branch in: before docs and pre-ship, or at once on a conflict, a red merge, a new version or
 * a merge that GitHub refused for being behind. Otherwise never twice in a row, or after pre-ship.
 */
export function syncTasks(job: Job, needs: TaskId[]): Task[] {
  const { ledger } = job;
  const subject = stateOf(ledger, 'sync').candidate;
  const { drift } = ledger;
  const landedAt = (id: TaskId) => stateOf(ledger, id).landed?.seq ?? 0;
  const isJustMerged = [...ledger.tasks.keys()].every((id) => id === 'sync' || landedAt(id) < landedAt('sync'));
  const wanted = drift && (isPressing(job) || !(isJustMerged || passed(ledger, preshipKey(job))));
  // A merge under way is finished first, however far the branch has moved since.
  const seed = subject?.merges ?? (wanted ? drift.commit : undefined);
  if (!seed) return [];

  const judges = [{ role: 'evaluator' as const, criteria: [BOTH_SIDES_KEPT] }];
  return [
    {
      id: 'sync',
      needs: drift?.urgent ? needs.filter((id) => taskOf(id).gate === 'plan') : needs,
      owns: [],
      inputs: seed,
      delivers: 'code',
      producers: ['builder'],
      seed,
      subject,
      proofs: subject?.touched ? candidateProofs(job, subject, { task: 'sync', judges }) : [],
      ownerOf: toProducers(ledger, 'sync', ['builder']),
    },
  ];
}
