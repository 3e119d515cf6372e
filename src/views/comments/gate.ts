import { commandsOf } from '../../pipeline/graph/checks.ts';
import { isOpen, raisedBy, routeOf } from '../../pipeline/ledger/ledger.ts';
import { ciOf, preshipOf } from '../../pipeline/tasks/ship.ts';
import { recordPaths, REQUIRED_CHECK } from '../../schema/names.ts';
import type { Gate } from '../../schema/role.ts';
import type { WaitOf } from '../../schema/wait.ts';
import { setAsideLines } from '../check-runs/preship.ts';
import type { ViewContext } from '../context.ts';
import { FAST_TRACK, tookFastTrack } from '../pull/progress.ts';
import {
  changeableTests,
  editedTests,
  flakyCommands,
  redStart,
  remainingNotes,
  signoffRows,
  unwrittenDocs,
} from '../sections/cautions.ts';
import { budgetWarning, estimate } from '../sections/estimate.ts';
import { findingWithDetail, worstFirst } from '../sections/findings.ts';
import { releaseLines } from '../sections/release-plan.ts';
import { statusLine } from '../sections/status-line.ts';
import { codeSpan, text } from '../text/escape.ts';
import { diffUrl, recordUrl, room, verdictUrl } from '../text/links.ts';
import { blocks, bullets, dotted, link, section, stacked, type Part } from '../text/markdown.ts';
import { command, GATES } from '../text/names.ts';

/** What to read, and then what to know before answering. */
type Briefing = (context: ViewContext, commit: string) => { read: Part[]; know: Part[] };

const prd: Briefing = (context, commit) => {
  const { issue } = context.ledger;
  const open = raisedBy(context.ledger, 'prd').filter((finding) => finding.state === 'note' || isOpen(finding));
  return {
    read: [`Read ${link('the PRD', recordUrl(context, recordPaths.prd(issue), commit))}.`],
    know: [
      section('Left open by the architect', bullets(room(context, 8000), worstFirst(open).map(findingWithDetail))),
    ],
  };
};

const plan: Briefing = (context, commit) => {
  const { issue, planDraft } = context.ledger;
  const route = routeOf(context.ledger);
  const coversPrd = route?.contracts === 'planned' && !route.writesPrd;
  const at = (path: string) => recordUrl(context, path, commit);
  const sprints = (planDraft?.plan.sprints ?? []).map(({ sprint, title, needs }) =>
    dotted(
      `${link(`Sprint ${sprint}`, at(recordPaths.contract(issue, sprint)))}: ${text(title, 80)}`,
      needs.length && `after ${needs.join(', ')}`,
    ),
  );
  const commands = commandsOf({ ...context, ledger: { ...context.ledger, plan: planDraft?.plan } });
  const prdLink = link('the PRD', at(recordPaths.prd(issue)));
  return {
    read: [
      `One approval covers ${link('the whole plan', at(recordPaths.plan(issue)))}${coversPrd ? ` and ${prdLink}` : ''}.`,
      bullets(room(context, 12_000), sprints),
      stacked(
        `**Rough estimate** ${estimate(context)}`,
        releaseLines(context),
        `**Commands** ${dotted(...Object.values(commands).map((run) => codeSpan(run))) || 'none'}`,
      ),
      budgetWarning(context),
    ],
    know: [
      !commands.test &&
        '**No test command is set,** so only `verify` commands will run. Set `commands.test` if the project has tests.',
      redStart(context),
      changeableTests(context),
      section(
        'Filled in with defaults',
        bullets(room(context, 4000), planDraft?.defaulted.map((what) => text(what)) ?? []),
      ),
    ],
  };
};

function withheldCi({ ledger: { withheldFrom } }: ViewContext): Part {
  const names = withheldFrom
    .slice(0, 10)
    .map(({ file, skippable }) => codeSpan(file) + (skippable ? '' : ' (which skip markers do not stop)'));
  return (
    names.length > 0 &&
    `**CI runs after you approve,** because this code could read your secrets in ${names.join(', ')}. Slipway then pushes the same code without its skip markers, takes this out of draft, and waits for CI. Merge only once the ${codeSpan(REQUIRED_CHECK)} check is green.`
  );
}

/** Where CI comes after the gate, only the setting is known yet. */
function checksSetAside(context: ViewContext): Part {
  const lines =
    ciOf(context)?.rows?.flatMap(setAsideLines) ??
    context.config.ship.ignoreChecks.map((glob) => `${codeSpan(glob)}, ignored by \`ship.ignoreChecks\``);
  return section('Checks set aside', bullets(room(context, 4000), lines));
}

const ship: Briefing = (context) => {
  const { version, rows } = preshipOf(context) ?? {};
  const note = rows?.find(({ name }) => name === 'changelog');
  const ci = ciOf(context);
  return {
    read: [
      dotted(
        link('Read the diff', diffUrl(context)),
        link('pre-ship passed', ci && verdictUrl(context, ci)),
        version && `version ${text(version, 40)}`,
      ),
      note && `**Change note** ${text(note.detail)}`,
      tookFastTrack(context) && FAST_TRACK,
      withheldCi(context),
    ],
    know: [
      !commandsOf(context).test && '**No test command is set,** so no suite ran.',
      checksSetAside(context),
      unwrittenDocs(context),
      signoffRows(context),
      flakyCommands(context),
      editedTests(context),
      remainingNotes(context),
    ],
  };
};

const BRIEFINGS: Record<Gate, Briefing> = { prd, plan, ship };

export function gateComment(context: ViewContext, { gate, commit }: WaitOf<'gate'>): string {
  const { read, know } = BRIEFINGS[gate](context, commit);
  const onApproval = {
    prd: 'to have it planned',
    plan: 'to start the build',
    ship: context.config.ship.merge === 'manual' ? 'and merge it to ship' : 'and Slipway merges it',
  }[gate];
  return blocks(
    statusLine(context, GATES[gate].name),
    `## ${GATES[gate].question}`,
    ...read,
    `**Approve** this pull request ${onApproval}. For changes, **request changes** or comment ${command('revise <what to change>')}.`,
    ...know,
  );
}

export const dismissalMessage = () =>
  'This approval was for an earlier gate or earlier content. A new review is requested.';
