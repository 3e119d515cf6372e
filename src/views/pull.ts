import {
  changeableTests,
  editedTests,
  flakyCommands,
  outsideContracts,
  remainingNotes,
  signoffRows,
} from './cautions.ts';
import { inert } from './escape.ts';
import { estimate } from './estimate.ts';
import { recordUrl } from './links.ts';
import { blocks, dotted, link, stacked } from './markdown.ts';
import { command } from './names.ts';
import { banner } from './pull/banner.ts';
import { checklists } from './pull/checklist.ts';
import { sprintGraph } from './pull/graph.ts';
import { FAST_TRACK, routeLine, stageTrail, tookFastTrack } from './pull/progress.ts';
import { protectedEdits } from './pull/protected-edits.ts';
import type { Drawing } from './pull/redraw.ts';
import { sprintRows } from './pull/sprints.ts';
import { summaryText } from './pull/summary.ts';
import { recordPaths } from './record-paths.ts';
import type { Scene } from './scene.ts';
import { settledTime, spendInFull } from './status-line.ts';
import { inStyle, typeOfJob } from './subject.ts';

/** The rest of a description's room is for the summary, the markers and people's own text. */
const BODY_BYTES = 44_000;

/** With " (#12345)" after it, a squashed commit's subject is within commitlint's 100. */
const TITLE_CHARACTERS = 90;

/** A merge copies the title into a commit message. */
export function pullTitle({ ledger }: Pick<Scene, 'ledger'>): string {
  const title = [ledger.draft?.plan.title, ledger.prd?.title, ledger.start?.title].find((each) => inert(each ?? ''));
  return inStyle(ledger, title ?? `Issue ${ledger.issue}`, typeOfJob(ledger), TITLE_CHARACTERS);
}

export function pullDrawing(scene: Scene): Drawing {
  const { ledger } = scene;
  const hasReachedShipGate = ledger.waited.some((wait) => wait.kind === 'gate' && wait.gate === 'ship');
  return {
    title: pullTitle(scene),
    summary: hasReachedShipGate ? summaryText(ledger) : '',
    dashboard: blocks(hasReachedShipGate && '---', pullBody(scene)),
    brief: blocks(banner(scene), `Closes #${ledger.issue}.`),
  };
}

/** The dashboard. The checklists take whatever room the other parts leave. */
export function pullBody(scene: Scene): string {
  const rows = sprintRows(scene);
  const landed = rows.filter(({ status }) => status === 'landed').length;
  const above = blocks(
    banner(scene),
    stageTrail(scene),
    figures(scene),
    tookFastTrack(scene) && FAST_TRACK,
    signoffRows(scene),
    rows.length && `### Sprints: ${landed} of ${rows.length} landed`,
    sprintGraph(rows),
  );
  const below = blocks(
    changeableTests(scene),
    editedTests(scene),
    outsideContracts(scene),
    flakyCommands(scene),
    remainingNotes(scene),
    protectedEdits(scene),
    '---',
    `**Route** ${routeLine(scene)}`,
    `Closes #${scene.ledger.issue}. Slipway redraws this dashboard, and keeps what you write; ${command('help')} lists its commands.`,
  );
  return blocks(above, checklists(scene, rows, BODY_BYTES - Buffer.byteLength(above + below)), below);
}

function figures(scene: Scene): string {
  const { issue, prd, draft, end } = scene.ledger;
  const documents = dotted(
    prd && link('PRD', recordUrl(scene, recordPaths.prd(issue))),
    draft && link('plan', recordUrl(scene, recordPaths.plan(issue))),
  );
  return stacked(
    `**Spend** ${spendInFull(scene)}`,
    `**Time** ${settledTime(scene)} running`,
    draft && !end && !scene.outlook.done.has('plan') && `**Rough estimate** ${estimate(scene)}`,
    documents && `**Read** ${documents}`,
  );
}
