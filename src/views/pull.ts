import {
  changeableTests,
  editedTests,
  flakyCommands,
  outsideContracts,
  remainingNotes,
  signoffRows,
} from './cautions.ts';
import { inert } from './escape.ts';
import { recordUrl } from './links.ts';
import { blocks, dotted, link, section } from './markdown.ts';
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

/** A merge copies the title into a commit message. */
export const pullTitle = ({ ledger }: Pick<Scene, 'ledger'>) =>
  inert(ledger.prd?.title ?? '') || inert(ledger.start?.title ?? '') || `Issue ${ledger.issue}`;

/** The dashboard. Each part has its own room, and together they stay under GitHub's 65,536. */
export function pullBody(scene: Scene): string {
  const { issue, prd, draft } = scene.ledger;
  const rows = sprintRows(scene);
  const landed = rows.filter(({ status }) => status === 'landed').length;
  const documents = dotted(
    prd && link('PRD', recordUrl(scene, recordPaths.prd(issue))),
    draft && link('plan', recordUrl(scene, recordPaths.plan(issue))),
  );
  return blocks(
    banner(scene),
    stageTrail(scene),
    [
      `**Spend** ${spendInFull(scene)}`,
      `**Time** ${settledTime(scene)} running`,
      ...(documents ? [`**Read** ${documents}`] : []),
    ].join('<br>'),
    tookFastTrack(scene) && FAST_TRACK,
    signoffRows(scene),
    section(`Sprints: ${landed} of ${rows.length} landed`, sprintGraph(rows), checklists(scene, rows)),
    changeableTests(scene),
    editedTests(scene),
    outsideContracts(scene),
    flakyCommands(scene),
    remainingNotes(scene),
    protectedEdits(scene),
    '---',
    `Closes #${issue}`,
    `<sub>Route: ${routeLine(scene)} Slipway redraws this description, and ticks come from verdicts. ${command('help')} lists the commands.</sub>`,
  );
}
