import { documentKey } from '../../pipeline/ledger/document-key.ts';
import type { Dated } from '../../pipeline/ledger/ledger.ts';
import { sprintStatuses } from '../../pipeline/output/status.ts';
import { judgesOf } from '../../pipeline/tasks/sprint.ts';
import type { Contract } from '../../schema/contract.ts';
import { asKind, type Evidence } from '../../schema/evidence.ts';
import type { Status } from '../../schema/status.ts';
import { sprintId } from '../../schema/task.ts';
import type { ViewContext } from '../context.ts';
import { judgementsOf } from '../sections/judgements.ts';

type SprintStatus = Status['sprints'][number];

export interface SprintRow extends SprintStatus {
  contract: Contract;
  /** The verdicts of its latest judged attempt. A pass is shown only while it holds for the work as it stands. */
  verdicts: Dated<Evidence>[];
  /** The criteria that every judge who was given them found met, in the work as it stands. */
  met: Set<string>;
}

export const SPRINT_ICONS: Record<SprintStatus['status'], string> = {
  landed: '✅',
  running: '🔨',
  held: '🛑',
  waiting: '⏳',
};

/** The sprints of the newest plan. A contract that has changed keeps nothing that was earned under the old one. */
export function sprintRows(context: ViewContext): SprintRow[] {
  const { ledger, progress } = context;
  const statuses = sprintStatuses(context, progress);
  return (ledger.planDraft?.plan.sprints ?? []).map((contract) => {
    const { sprint } = contract;
    const task = progress.tasks.find(({ id, inputs }) => id === sprintId(sprint) && inputs === documentKey(contract));
    const state = statuses.find((each) => each.sprint === sprint);
    if (!task || !state) return { sprint, status: 'waiting', attempts: 0, contract, verdicts: [], met: new Set() };

    const judged = judgementsOf(ledger, task.id);
    const keys = task.proofs.flat().map(({ key }) => key);
    const current = state.status === 'landed' ? judged : judged.filter(({ key }) => keys.includes(key));
    const latest = judged.filter(({ attempt }) => attempt === judged.at(-1)?.attempt);
    const verdicts = [...new Map(latest.map((evidence) => [evidence.proof, evidence])).values()].filter((evidence) =>
      evidence.verdict === 'PASS' ? current.includes(evidence) : state.status !== 'landed',
    );
    return { ...state, contract, verdicts, met: metIn(contract, current) };
  });
}

function metIn(contract: Contract, evidence: Evidence[]): Set<string> {
  const marks = judgesOf(contract).flatMap(({ role, criteria }) => {
    const results =
      asKind(
        evidence.findLast(({ proof }) => proof === role),
        'judge',
      )?.criteria ?? [];
    const passing = new Set(results.filter(({ status }) => status === 'PASS').map(({ id }) => id));
    return criteria.map(({ id }) => ({ id, isMet: passing.has(id) }));
  });
  const unmet = new Set(marks.filter(({ isMet }) => !isMet).map(({ id }) => id));
  return new Set(marks.map(({ id }) => id).filter((id) => !unmet.has(id)));
}
