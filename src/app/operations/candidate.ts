import { inspectCandidate } from '../../guards/candidate.ts';
import { isNoteFile } from '../../guards/style/change-note.ts';
import { checksOn, projectChecks } from '../../pipeline/graph/checks.ts';
import { releasePlan, styleIn } from '../../pipeline/graph/release.ts';
import type { GuardsProof, Task } from '../../pipeline/graph/task.ts';
import type { Job } from '../../pipeline/ledger/job.ts';
import { landedContracts, stateOf } from '../../pipeline/ledger/ledger.ts';
import type { Inspected } from '../../pipeline/steps/repo-operations.ts';
import { filesOf } from '../../schema/contract.ts';
import { sprintId } from '../../schema/task.ts';
import type { Pass } from '../context.ts';

/** The diff guards run here, where no agent has been, and before any runner is asked. */
export async function guardCandidate({ mirror }: Pass, job: Job, task: Task, proof: GuardsProof): Promise<Inspected> {
  const { subject, contract } = task;
  if (!subject) throw new Error(`${task.id} has no candidate to inspect.`);

  const running = (job.ledger.plan?.sprints ?? []).filter(({ sprint }) => {
    const { round, candidate } = stateOf(job.ledger, sprintId(sprint));
    return sprintId(sprint) !== task.id && (round ?? candidate) !== undefined;
  });
  const { changeNote } = styleIn(job.ledger);
  const landed = landedContracts(job.ledger);
  const { checks } = checksOn(
    job,
    subject.commit,
    landed.map(({ sprint }) => sprint),
    contract ? [contract] : [],
  );
  const found = await inspectCandidate({
    changes: await mirror.changes(subject.since, subject.commit),
    before: await mirror.snapshot(subject.since),
    after: await mirror.snapshot(subject.commit),
    contract,
    commands: projectChecks(job).map(({ run }) => run),
    verify: checks.filter(({ kind }) => kind === 'verify').map(({ run }) => run),
    ownedByOthers: running.flatMap(filesOf),
    landed,
    docsOnly: proof.docsOnly,
    keepsVersionOf:
      releasePlan(job).version === 'keep' ? await mirror.snapshot(subject.merges ?? job.ledger.base) : undefined,
    isNote: (path) => isNoteFile(changeNote, path),
    pages: proof.pages,
    conflicted: subject.conflicted,
    regenerated: stateOf(job.ledger, task.id).products.flatMap(({ regenerated = [] }) => regenerated),
  });
  return { proof: 'guards', ...found };
}
