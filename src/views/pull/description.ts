import { recordPaths } from '../../schema/names.ts';
import { inStyle, typeOfJob } from '../branch/subject.ts';
import type { ViewContext } from '../context.ts';
import {
  changeableTests,
  editedTests,
  flakyCommands,
  outsideContracts,
  remainingNotes,
  signoffRows,
} from '../sections/cautions.ts';
import { estimate } from '../sections/estimate.ts';
import { runningTime, spendInFull } from '../sections/status-line.ts';
import { inert } from '../text/escape.ts';
import { recordUrl } from '../text/links.ts';
import { blocks, dotted, link, stacked } from '../text/markdown.ts';
import { command } from '../text/names.ts';
import { banner } from './banner.ts';
import { checklists } from './checklist.ts';
import { sprintGraph } from './graph.ts';
import { FAST_TRACK, routeLine, stageTrail, tookFastTrack } from './progress.ts';
import { protectedEdits } from './protected-edits.ts';
import type { Drawing } from './redraw.ts';
import { sprintRows } from './sprints.ts';
import { summaryText } from './summary.ts';

/** The rest of a description's room is for the summary, the markers and people's own text. */
const BODY_BYTES = 44_000;

/** With " (#12345)" after it, a squashed commit's subject is within commitlint's 100. */
const TITLE_CHARACTERS = 90;

/** A merge copies the title into a commit message. */
export function pullTitle({ ledger }: Pick<ViewContext, 'ledger'>): string {
  const title = [ledger.planDraft?.plan.title, ledger.prd?.title, ledger.start?.title].find((each) =>
    inert(each ?? ''),
  );
  return inStyle(ledger, title ?? `Issue ${ledger.issue}`, typeOfJob(ledger), TITLE_CHARACTERS);
}

export function pullDrawing(context: ViewContext): Drawing {
  const { ledger } = context;
  const hasReachedShipGate = ledger.waited.some((wait) => wait.kind === 'gate' && wait.gate === 'ship');
  return {
    title: pullTitle(context),
    summary: hasReachedShipGate ? summaryText(ledger) : '',
    dashboard: blocks(hasReachedShipGate && '---', pullBody(context)),
    brief: blocks(banner(context), `Closes #${ledger.issue}.`),
  };
}

/** The dashboard. The checklists take whatever room the other parts leave. */
export function pullBody(context: ViewContext): string {
  const rows = sprintRows(context);
  const landed = rows.filter(({ status }) => status === 'landed').length;
  const above = blocks(
    banner(context),
    stageTrail(context),
    figures(context),
    tookFastTrack(context) && FAST_TRACK,
    signoffRows(context),
    rows.length && `### Sprints: ${landed} of ${rows.length} landed`,
    sprintGraph(rows),
  );
  const below = blocks(
    changeableTests(context),
    editedTests(context),
    outsideContracts(context),
    flakyCommands(context),
    remainingNotes(context),
    protectedEdits(context),
    '---',
    `**Route** ${routeLine(context)}`,
    `Closes #${context.ledger.issue}. Slipway redraws this dashboard, and keeps what you write; ${command('help')} lists its commands.`,
  );
  return blocks(above, checklists(context, rows, BODY_BYTES - Buffer.byteLength(above + below)), below);
}

function figures(context: ViewContext): string {
  const { issue, prd, planDraft, end } = context.ledger;
  const documents = dotted(
    prd && link('PRD', recordUrl(context, recordPaths.prd(issue))),
    planDraft && link('plan', recordUrl(context, recordPaths.plan(issue))),
  );
  return stacked(
    `**Spend** ${spendInFull(context)}`,
    `**Time** ${runningTime(context)} running`,
    planDraft && !end && !context.progress.done.has('plan') && `**Rough estimate** ${estimate(context)}`,
    documents && `**Read** ${documents}`,
  );
}
