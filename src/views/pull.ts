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
import { sprintRows } from './pull/sprints.ts';
import { recordPaths } from './record-paths.ts';
import type { Scene } from './scene.ts';
import { settledTime, spendInFull } from './status-line.ts';

/** GitHub takes 65,536 characters, and counts bytes in places. */
const BODY_BYTES = 64_000;

/** A merge copies the title into a commit message. */
export const pullTitle = ({ ledger }: Pick<Scene, 'ledger'>) =>
  inert(ledger.prd?.title ?? '') || inert(ledger.start?.title ?? '') || `Issue ${ledger.issue}`;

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
    `Closes #${scene.ledger.issue}. Slipway redraws this description; ${command('help')} lists its commands.`,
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
