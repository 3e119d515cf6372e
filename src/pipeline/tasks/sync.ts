import type { Job } from '../job.ts';
import { passed, stateOf } from '../ledger.ts';
import { toProducers } from '../owners.ts';
import type { Task } from '../task.ts';
import { candidateProofs } from './proofs.ts';
import { preshipKey } from './ship.ts';

const BOTH_SIDES_KEPT = {
  id: 'S1',
  text: "The merge keeps the intent of both sides: nothing from the default branch or from this job's work is lost.",
};

/**
 * Merges the default branch in: before docs and pre-ship, or at once on a conflict or a new version.
 * Otherwise never twice in a row, or after pre-ship: a busy branch would starve the job and void every approval.
 */
export function syncTasks(job: Job, needs: string[]): Task[] {
  const { ledger } = job;
  const subject = stateOf(ledger, 'sync').candidate;
  const { drift } = ledger;
  const landedAt = (id: string) => stateOf(ledger, id).landed?.seq ?? 0;
  const isJustMerged = [...ledger.tasks.keys()].every((id) => id === 'sync' || landedAt(id) < landedAt('sync'));
  const wanted = drift && (drift.urgent || !(isJustMerged || passed(ledger, preshipKey(job))));
  // A merge under way is finished first, however far the branch has moved since.
  const seed = subject?.merges ?? (wanted ? drift.commit : undefined);
  if (!seed) return [];

  const judges = [{ role: 'evaluator' as const, criteria: [BOTH_SIDES_KEPT] }];
  return [
    {
      id: 'sync',
      needs: drift?.urgent ? needs.filter((id) => id === 'plan') : needs,
      owns: [],
      inputs: seed,
      delivers: 'code',
      producers: ['builder'],
      seed,
      subject,
      proofs: subject?.touched ? candidateProofs(job, subject, { task: 'sync', judges }) : [],
      route: toProducers(ledger, 'sync', ['builder']),
    },
  ];
}
