import { waitsOf } from '../../pipeline/ledger/ledger.ts';
import type { Diagnosis } from '../../schema/diagnosis.ts';
import { recordPaths } from '../../schema/names.ts';
import type { ImageProblem, Notice, Refusal } from '../../schema/notice.ts';
import { TOO_INTRICATE } from '../../schema/parse/intricacy.ts';
import { describeProblem } from '../../schema/problem.ts';
import { RUNNERS_FORBIDDEN } from '../../schema/workflow-problems.ts';
import type { ViewContext } from '../context.ts';
import { resumeInstructions } from '../sections/resume-instructions.ts';
import { statusLine } from '../sections/status-line.ts';
import { codeBlock, codeSpan, plain, plainLines, text } from '../text/escape.ts';
import { recordUrl, room, runUrl } from '../text/links.ts';
import { blocks, bullets, dotted, link, section } from '../text/markdown.ts';
import { command, GATES } from '../text/names.ts';
import { dollars } from '../text/units.ts';
import { helpComment } from './help.ts';
import { statusComment } from './status.ts';
import { evaluationLines } from './verdict-line.ts';

const refusals = ({ ledger }: ViewContext): Record<Refusal, string> => ({
  'no-job': `There is no job here. Comment ${command('start')} on an issue to start one.`,
  'already-started': `This issue already has a job. ${command('status')} shows it, and ${command('revise <text>')} changes it.`,
  finished:
    ledger.end?.how === 'cancelled'
      ? `This job was cancelled. ${resumeInstructions(ledger).action}`
      : 'This job has finished. Open a new issue for more work.',
  reopen: 'The issue or its pull request is closed. Reopen it, restoring the branch if it was deleted.',
  'not-approver': 'Only an approver can do that: a writer who is in `gates.approvers`, if that is set.',
  'nothing-held': `There is no such hold to lift. ${command('status')} shows what the job waits for.`,
  'needs-budget': `Spend is at the stop. Only an approver's ${command('budget <dollars>')} lifts it.`,
  'needs-admin': `The journal is in doubt. Only an admin's ${command('retry')} accepts it.`,
  'needs-valid-file': 'A file is still invalid. Correct it, and the hold lifts itself.',
  'budget-too-low': `The budget must be more than the ${dollars(ledger.spentUsd)} already spent${ledger.open.size > 0 ? `, and cover what running orders may spend. ${command('pause')} starts no more, and ${command('cancel')} stops them` : ''}.`,
  'not-paused': 'The job is not paused.',
  'no-decision': `There is no such decision to answer. ${command('status')} lists the open ones.`,
  'which-decision': `Several decisions are open. Name one: ${waitsOf(ledger, 'decision')
    .map(({ id }) => command(`answer ${id} <text>`))
    .join(', ')}.`,
  'no-signoff': 'No open sign-off names that person. Sign-offs open at the ship gate.',
  'too-intricate': `Nothing was done. ${TOO_INTRICATE}`,
  edited: `Nothing was started. The issue's title or text was edited after the job was asked for, by someone who is not a writer. Read it as it now stands, then comment ${command('start')} or give your command again.`,
  'own-check': "Slipway's own checks cannot be waived, nor can one that takes their name.",
  'no-plan': 'This job has no plan to redo.',
  'nothing-to-revise': `There is nothing to revise. Once there is a draft, comment ${command('revise <what to change>')}.`,
});

const UNCOUNTED: Record<Extract<Notice, { about: 'uncounted-approval' }>['why'], string> = {
  'no-gate': 'no gate is open. Slipway requests a review when one is.',
  'too-early': 'it was given before this gate opened. Review again.',
  'other-content': 'it was given on other content than this gate holds. Review the latest commit.',
  'changes-requested': 'changes were requested as well. The gate opens again after the revision.',
  opposed:
    'a request for changes to this same content still stands. Once its author approves, or it is dismissed, review again.',
};

const IMAGE_PROBLEMS: Record<ImageProblem, string> = {
  elsewhere: 'it is not attached to the issue, and Slipway fetches from nowhere else',
  refused: 'GitHub would not serve it',
  format: 'it is not a PNG, JPEG, GIF or WebP',
  size: 'it is over 3.75 MB',
  count: 'only eight are taken',
};

const DIAGNOSIS_ICONS: Record<Diagnosis['status'], string> = { ok: '✅', warn: '⚠️', fail: '❌' };

const diagnosisLine = ({ name, status, detail, fix }: Diagnosis) =>
  dotted(`${DIAGNOSIS_ICONS[status]} ${text(name, 60)}`, text(detail, 500)) + (fix ? `<br>Fix: ${text(fix, 500)}` : '');

export function noticeComment(context: ViewContext, notice: Notice): string {
  const { ledger } = context;
  switch (notice.about) {
    case 'status':
      return ledger.start ? statusComment(context) : refusals(context)['no-job'];
    case 'help':
      return helpComment(notice);
    case 'refusal':
      return refusals(context)[notice.why];
    case 'problems': {
      const lines = notice.problems.map((problem) => plain(describeProblem(problem), 500));
      return blocks(
        'Nothing was done. Correct this, then give the command again:',
        codeBlock(plainLines(lines.join('\n'), 8000), Infinity),
      );
    }
    case 'uncounted-approval':
      return `The approval by ${text(notice.login)} does not count: ${UNCOUNTED[notice.why]}`;
    case 'standing-approval': {
      const path = (notice.gate === 'prd' ? recordPaths.prd : recordPaths.plan)(ledger.issue);
      return blocks(
        statusLine(context, GATES[notice.gate].name, 'standing approval'),
        `\`gates.${notice.gate}\` is \`notify\`, so ${link('this draft', recordUrl(context, path))} goes ahead unreviewed. ${command('revise <text>')} still changes it.`,
      );
    }
    case 'images-left-out':
      return blocks(
        'The job has started, but its agents will not see these images:',
        bullets(
          room(context, 8000),
          notice.images.map(({ url, why }) => `${codeSpan(url)}: ${IMAGE_PROBLEMS[why]}.`),
        ),
        `If one matters, describe it with ${command('revise <text>')} once there is a draft, or ${command('cancel')} and attach it to a new issue.`,
      );
    case 'runner-offline':
      return blocks(
        statusLine(context, 'queued'),
        `${link('A run', runUrl(context, notice.order))} has been queued for 10 minutes: is the runner online? The job keeps waiting.`,
        `${RUNNERS_FORBIDDEN} If it is idle, ${command('retry')} starts a new run.`,
      );
    case 'unskippable-ci':
      return blocks(
        "Slipway cannot keep agents' code out of these workflows until you approve it. They have secrets, and start on events that skip markers do not stop:",
        bullets(
          room(context, 4000),
          notice.files.map((file) => codeSpan(file)),
        ),
        `Have them pass over draft pull requests, or put their secrets in an environment that needs a reviewer. ${command('pause')} stops the job meanwhile.`,
      );
    case 'merge-refused':
      return blocks(
        statusLine(context, 'approved', 'not merged'),
        'GitHub refused the merge. Merge it yourself once this is settled:',
        codeBlock(notice.detail),
      );
    case 'dequeued':
      return blocks(
        statusLine(context, 'not merged'),
        'GitHub dropped this from the merge queue. Slipway adds it again only if the branch changes, so add it yourself once this is settled:',
        codeBlock(notice.reason || 'No reason was given.'),
      );
    case 'nothing-to-waive':
      return blocks(
        `Nothing was waived: no check named ${codeSpan(notice.typed, 100)} was failing or pending on the head when you asked.`,
        section(
          'Checks on the head',
          bullets(
            room(context, 8000),
            notice.checks.map(({ name, state }) => dotted(codeSpan(name), state)),
          ),
        ) || 'It had no checks from anyone else.',
      );
    case 'release-refused':
      return blocks(
        statusLine(context, 'shipped', 'no release'),
        'The work is merged, but no release was made. Make one yourself, under a new version if the tag is taken:',
        codeBlock(notice.detail),
      );
    case 'release-unchecked':
      return blocks(
        statusLine(context, 'shipped', 'no release'),
        notice.failed.length > 0
          ? `The default branch had moved, and this fails on the merged commit: ${text(notice.failed.join(', '), 500)}.`
          : 'The default branch had moved, and the runner could not check the merged commit.',
        notice.cause && codeBlock(notice.cause),
        'No release was made. Make one yourself once the default branch is green.',
      );
    case 'doctor':
      return blocks('**Runner check**', bullets(room(context, 30_000), notice.diagnoses.map(diagnosisLine)));
    case 'evaluated':
      return blocks(statusLine(context, 'evaluated'), bullets(room(context, 30_000), evaluationLines(context)));
    case 'merged-without-passing':
      return blocks(
        statusLine(context, 'merged without passing'),
        'This was merged without having passed every check and the ship gate, so no release was made.',
      );
  }
}
