import { isSensitive, touchesSecurity, touchesUx } from '../../guards/paths.ts';
import { keyOf } from '../../schema/hash.ts';
import type { Lens } from '../../schema/role.ts';
import { sprintId, TaskId } from '../../schema/task.ts';
import { byCause, landedFixes } from '../graph/owners.ts';
import { SERIOUS } from '../graph/proofs.ts';
import { verdictTask, type JudgeProof, type Task } from '../graph/task.ts';
import { wholeDiff } from '../ledger/head.ts';
import type { Job } from '../ledger/job.ts';
import { landedContracts, stateOf, type Ledger } from '../ledger/ledger.ts';

export const FIX_ROUNDS = 3;
const FAST_TRACK_LINES = 30;
const MUST_BE_GONE = { fast: SERIOUS, deep: [...SERIOUS, 'medium'], perfect: [...SERIOUS, 'medium', 'low'] } as const;

const sprintLandings = (ledger: Ledger) =>
  landedContracts(ledger).flatMap(({ sprint }) => stateOf(ledger, sprintId(sprint)).landings);

/** A later fix can make a change large or sensitive. */
const codeLandings = (ledger: Ledger) => [
  ...sprintLandings(ledger),
  ...landedFixes(ledger).flatMap((id) => stateOf(ledger, id).landings),
];

export function isFastTrack(ledger: Ledger): boolean {
  const landings = codeLandings(ledger);
  return (
    (ledger.plan?.sprints ?? []).every(({ complexity }) => complexity === 'simple') &&
    landings.reduce((sum, { lines }) => sum + lines, 0) <= FAST_TRACK_LINES &&
    !landings.some(({ files }) => files.some(isSensitive))
  );
}

/** One task per pass. A pass that found nothing to fix is the last. */
export function reviewTasks(job: Job, sprints: TaskId[]): Task[] {
  const { ledger, config } = job;
  const tasks = [reviewTask(job, 'review:1', sprints)];
  // A pass that has begun is finished, even if the setting is lowered.
  for (let pass = 1; pass < config.review.iterations || ledger.tasks.has(`review:${pass + 1}`); pass += 1) {
    const id = `review:${pass}` as const;
    if (!ledger.history.some(({ task, verdict }) => task === id && verdict !== 'PASS')) break;
    tasks.push(reviewTask(job, `review:${pass + 1}`, [...sprints, id]));
  }
  return tasks;
}

function reviewTask({ ledger, config }: Job, id: TaskId, needs: TaskId[]): Task {
  const files = codeLandings(ledger).flatMap((landing) => landing.files);
  // Keyed by the sprints alone: docs and fixes have judges of their own.
  const inputs = keyOf(sprintLandings(ledger).map(({ code }) => code));
  const lenses: Lens[] = ['quality'];
  if (files.some(touchesSecurity)) lenses.push('security');
  if (files.some(touchesUx)) lenses.push('ux');

  const proofs = lenses.map((lens): JudgeProof => {
    const name = `reviewer:${lens}` as const;
    // After the last round, small things become notes. Serious ones hold the job.
    const isLast = (stateOf(ledger, id).failures.get(name) ?? 0) >= FIX_ROUNDS;
    const blocking = isLast ? SERIOUS : [...MUST_BE_GONE[config.review.convergence]];
    return { kind: 'judge', name, key: keyOf(name, id, inputs), role: 'reviewer', lens, criteria: [], blocking };
  });
  return verdictTask({
    id,
    needs,
    inputs,
    subject: wholeDiff(ledger),
    proofs: isFastTrack(ledger) ? [] : [proofs],
    ownerOf: (finding) => ({ ...byCause(ledger)(finding), deferred: finding.cause === 'docs' || undefined }),
  });
}
