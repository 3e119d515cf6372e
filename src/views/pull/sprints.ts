import { documentKey } from '../../pipeline/document-key.ts';
import type { Dated } from '../../pipeline/ledger.ts';
import { sprintStandings } from '../../pipeline/standing.ts';
import { sprintId } from '../../pipeline/task.ts';
import { judgesOf } from '../../pipeline/tasks/sprint.ts';
import type { Contract } from '../../schema/contract.ts';
import type { Evidence } from '../../schema/evidence.ts';
import type { Status } from '../../schema/status.ts';
import { judgementsOf } from '../judgements.ts';
import type { Scene } from '../scene.ts';

type Standing = Status['sprints'][number];

export interface SprintRow extends Standing {
  contract: Contract;
  /** The verdicts of its latest judged attempt. A pass is shown only while it holds for the work as it stands. */
  verdicts: Dated<Evidence>[];
  /** The criteria that every judge who was given them found met, in the work as it stands. */
  met: Set<string>;
}

export const SPRINT_ICONS: Record<Standing['status'], string> = {
  landed: '✅',
  running: '🔨',
  held: '🛑',
  waiting: '⏳',
};

/** The sprints of the newest plan. A contract that has changed keeps nothing that was earned under the old one. */
export function sprintRows(scene: Scene): SprintRow[] {
  const { ledger, outlook } = scene;
  const standings = sprintStandings(scene, outlook);
  return (ledger.draft?.plan.sprints ?? []).map((contract) => {
    const { sprint } = contract;
    const task = outlook.tasks.find(({ id, inputs }) => id === sprintId(sprint) && inputs === documentKey(contract));
    const standing = standings.find((each) => each.sprint === sprint);
    if (!task || !standing) return { sprint, status: 'waiting', attempts: 0, contract, verdicts: [], met: new Set() };

    const judged = judgementsOf(ledger, task.id);
    const keys = task.proofs.flat().map(({ key }) => key);
    const current = standing.status === 'landed' ? judged : judged.filter(({ key }) => keys.includes(key));
    const latest = judged.filter(({ attempt }) => attempt === judged.at(-1)?.attempt);
    const verdicts = [...new Map(latest.map((evidence) => [evidence.proof, evidence])).values()].filter((evidence) =>
      evidence.verdict === 'PASS' ? current.includes(evidence) : standing.status !== 'landed',
    );
    return { ...standing, contract, verdicts, met: metIn(contract, current) };
  });
}

function metIn(contract: Contract, evidence: Evidence[]): Set<string> {
  const marks = judgesOf(contract).flatMap(({ role, criteria }) => {
    const results = evidence.findLast(({ proof }) => proof === role)?.criteria ?? [];
    const passing = new Set(results.filter(({ status }) => status === 'PASS').map(({ id }) => id));
    return criteria.map(({ id }) => ({ id, isMet: passing.has(id) }));
  });
  const unmet = new Set(marks.filter(({ isMet }) => !isMet).map(({ id }) => id));
  return new Set(marks.map(({ id }) => id).filter((id) => !unmet.has(id)));
}
