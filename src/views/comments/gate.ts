import { isOpen } from '../../pipeline/ledger.ts';
import { commandsOf } from '../../pipeline/checks.ts';
import { ciKey, preshipKey } from '../../pipeline/tasks/ship.ts';
import { REQUIRED_CHECK } from '../../schema/names.ts';
import type { Gate } from '../../schema/role.ts';
import type { WaitOf } from '../../schema/wait.ts';
import {
  changeableTests,
  editedTests,
  flakyCommands,
  redStart,
  remainingNotes,
  signoffRows,
  unwrittenDocs,
} from '../cautions.ts';
import { code, text } from '../escape.ts';
import { estimate } from '../estimate.ts';
import { findingWithDetail, worstFirst } from '../findings.ts';
import { diffUrl, recordUrl, room, verdictUrl } from '../links.ts';
import { blocks, bullets, dotted, link, section, stacked, type Part } from '../markdown.ts';
import { command, GATES } from '../names.ts';
import { FAST_TRACK, tookFastTrack } from '../pull/progress.ts';
import { recordPaths } from '../record-paths.ts';
import { releaseLines } from '../release-plan.ts';
import type { Scene } from '../scene.ts';
import { statusLine } from '../status-line.ts';

/** What to read, and then what to know before answering. */
type Briefing = (scene: Scene, commit: string) => { read: Part[]; know: Part[] };

const prd: Briefing = (scene, commit) => {
  const { issue, findings } = scene.ledger;
  const open = [...findings.values()].filter(
    (finding) => finding.source === 'architect' && (finding.state === 'note' || isOpen(finding)),
  );
  return {
    read: [`Read ${link('the PRD', recordUrl(scene, recordPaths.prd(issue), commit))}.`],
    know: [section('Left open by the architect', bullets(room(scene, 8000), worstFirst(open).map(findingWithDetail)))],
  };
};

const plan: Briefing = (scene, commit) => {
  const { issue, draft, route } = scene.ledger;
  const at = (path: string) => recordUrl(scene, path, commit);
  const sprints = (draft?.plan.sprints ?? []).map(({ sprint, title, needs }) =>
    dotted(
      `${link(`Sprint ${sprint}`, at(recordPaths.contract(issue, sprint)))}: ${text(title, 80)}`,
      needs.length && `after ${needs.join(', ')}`,
    ),
  );
  const commands = commandsOf({ ...scene, ledger: { ...scene.ledger, plan: draft?.plan } });
  const prdLink = link('the PRD', at(recordPaths.prd(issue)));
  return {
    read: [
      `One approval covers ${link('the whole plan', at(recordPaths.plan(issue)))}${route === 'plan' ? ` and ${prdLink}` : ''}.`,
      bullets(room(scene, 12_000), sprints),
      stacked(
        `**Rough estimate** ${estimate(scene)}`,
        releaseLines(scene),
        `**Commands** ${dotted(...Object.values(commands).map((run) => code(run))) || 'none'}`,
      ),
    ],
    know: [
      !commands.test &&
        '**No test command is set,** so only `verify` commands will run. Set `commands.test` if the project has tests.',
      redStart(scene),
      changeableTests(scene),
      section('Filled in with defaults', bullets(room(scene, 4000), draft?.defaulted.map((what) => text(what)) ?? [])),
    ],
  };
};

function withheldCi({ ledger: { withheldFrom } }: Scene): Part {
  const names = withheldFrom
    .slice(0, 10)
    .map(({ file, skippable }) => code(file) + (skippable ? '' : ' (which skip markers do not stop)'));
  return (
    names.length > 0 &&
    `**CI runs after you approve,** because this code could read your secrets in ${names.join(', ')}. Slipway then pushes the same code without its skip markers, takes this out of draft, and waits for CI. Merge only once the ${code(REQUIRED_CHECK)} check is green.`
  );
}

const ship: Briefing = (scene) => {
  const { evidence } = scene.ledger;
  const { version, rows } = evidence.get(preshipKey(scene)) ?? {};
  const note = rows?.find(({ name }) => name === 'changelog');
  const ci = evidence.get(ciKey(scene));
  return {
    read: [
      dotted(
        link('Read the diff', diffUrl(scene)),
        link('pre-ship passed', ci && verdictUrl(scene, ci)),
        version && `version ${text(version, 40)}`,
      ),
      note && `**Change note** ${text(note.detail)}`,
      tookFastTrack(scene) && FAST_TRACK,
      withheldCi(scene),
    ],
    know: [unwrittenDocs(scene), signoffRows(scene), flakyCommands(scene), editedTests(scene), remainingNotes(scene)],
  };
};

const BRIEFINGS: Record<Gate, Briefing> = { prd, plan, ship };

export function gateComment(scene: Scene, { gate, commit }: WaitOf<'gate'>): string {
  const { read, know } = BRIEFINGS[gate](scene, commit);
  const onApproval = {
    prd: 'to have it planned',
    plan: 'to start the build',
    ship: scene.config.ship.merge === 'manual' ? 'and merge it to ship' : 'and Slipway merges it',
  }[gate];
  return blocks(
    statusLine(scene, GATES[gate].name),
    `## ${GATES[gate].question}`,
    ...read,
    `**Approve** this pull request ${onApproval}. For changes, **request changes** or comment ${command('revise <what to change>')}.`,
    ...know,
  );
}

export const dismissalMessage = () =>
  'This approval was for an earlier gate or earlier content. A new review is requested.';
