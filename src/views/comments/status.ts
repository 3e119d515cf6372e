import { routeOf } from '../../pipeline/ledger/ledger.ts';
import { handoffOf } from '../../pipeline/output/handoff.ts';
import { stageOf } from '../../pipeline/output/status.ts';
import type { ViewContext } from '../context.ts';
import { SPRINT_ICONS, sprintRows, type SprintRow } from '../pull/sprints.ts';
import { activityOf } from '../sections/activity.ts';
import { personActions } from '../sections/person-actions.ts';
import { spendInFull, statusLine } from '../sections/status-line.ts';
import { text } from '../text/escape.ts';
import { room } from '../text/links.ts';
import { blocks, bullets, dotted, section } from '../text/markdown.ts';
import { inWords } from '../text/names.ts';
import { evaluationLines } from './verdict-line.ts';

export function statusComment(context: ViewContext): string {
  const { ledger, progress } = context;
  const rows = sprintRows(context);
  const list = (title: string, items: string[]) => section(title, bullets(room(context, 8000), items));
  return blocks(
    statusLine(
      context,
      inWords(stageOf(context, progress)),
      progress.approved && !ledger.end && 'approved, ready to merge',
    ),
    `**Spend:** ${spendInFull(context)}`,
    list(
      'Waiting for a person',
      personActions(ledger).map(({ title, action }) => `**${title}**<br>${action}`),
    ),
    list('Running', activityOf(context)),
    routeOf(ledger)?.hasBranch ? list('Sprints', rows.map(sprintLine)) : list('Verdicts', evaluationLines(context)),
    list(
      'Pending work',
      rows.flatMap(({ sprint }) => handoffOf(context, sprint)?.pending_work ?? []).map((work) => text(work)),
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
