import { handoffOf } from '../../pipeline/handoff.ts';
import { stageOf } from '../../pipeline/standing.ts';
import { activityOf } from '../activity.ts';
import { text } from '../escape.ts';
import { room } from '../links.ts';
import { blocks, bullets, dotted, section } from '../markdown.ts';
import { STAGE_NAMES } from '../names.ts';
import { needsOf } from '../needs.ts';
import { SPRINT_ICONS, sprintRows, type SprintRow } from '../pull/sprints.ts';
import type { Scene } from '../scene.ts';
import { spendInFull, statusLine } from '../status-line.ts';
import { evaluationLines } from './verdict-line.ts';

export function statusComment(scene: Scene): string {
  const { ledger, outlook } = scene;
  const rows = sprintRows(scene);
  const list = (title: string, items: string[]) => section(title, bullets(room(scene, 8000), items));
  return blocks(
    statusLine(
      scene,
      STAGE_NAMES[stageOf(scene, outlook)],
      outlook.approved && !ledger.end && 'approved, ready to merge',
    ),
    `**Spend:** ${spendInFull(scene)}`,
    list(
      'Waiting for a person',
      needsOf(ledger).map(({ title, action }) => `**${title}**<br>${action}`),
    ),
    list('Running', activityOf(scene)),
    ledger.route === 'eval' ? list('Verdicts', evaluationLines(scene)) : list('Sprints', rows.map(sprintLine)),
    list(
      'Pending work',
      rows.flatMap(({ sprint }) => handoffOf(scene, sprint)?.pending_work ?? []).map((work) => text(work)),
    ),
  );
}

const sprintLine = ({ sprint, status, attempts, contract }: SprintRow) =>
  dotted(
    `${SPRINT_ICONS[status]} Sprint ${sprint}`,
    text(contract.title, 80),
    status,
    attempts && `attempt ${attempts}`,
  );
