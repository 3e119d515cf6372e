import { lastClosed, unlandedWork } from '../../pipeline/ledger/ledger.ts';
import { branchOf, workRefOf } from '../../schema/names.ts';
import type { TaskId } from '../../schema/task.ts';
import type { WaitOf } from '../../schema/wait.ts';
import type { ViewContext } from '../context.ts';
import { escalationOf } from '../sections/escalation.ts';
import { findingLine, stillOpen } from '../sections/findings.ts';
import { failingWithoutChange, holdCause, holdRemedy } from '../sections/holds.ts';
import { judgementsOf } from '../sections/judgements.ts';
import { attemptOf, spendInFull, statusLine } from '../sections/status-line.ts';
import { codeBlock, codeSpan, plain, plainLines, quote, text } from '../text/escape.ts';
import { room, runUrl } from '../text/links.ts';
import { blocks, bullets, collapsed, link, section, spaced, within } from '../text/markdown.ts';
import { command, taskName } from '../text/names.ts';
import { verdictLine } from './verdict-line.ts';

const MOST_VERDICTS = 12;

export const callComment = (context: ViewContext, wait: WaitOf<'decision' | 'hold'>) =>
  wait.kind === 'decision' ? decisionComment(context, wait) : holdComment(context, wait);

function decisionComment(context: ViewContext, { id, task, question }: WaitOf<'decision'>): string {
  const options = question.options.map((option, index) => `${index + 1}. ${text(option, 500)}`);
  const inWords = command(`answer ${id} <your answer>`);
  return blocks(
    statusLine(context, task && taskName(task), `decision ${id}`),
    '## Decision needed',
    quote(question.text, 3000),
    within(room(context, 10_000), options, '\n'),
    plain(question.recommendation) && `**Recommended:** ${text(question.recommendation, 1000)}`,
    spaced(
      options.length > 0
        ? `Comment ${command(`answer ${id} 1`)} to pick by number, or ${inWords}.`
        : `Comment ${inWords}.`,
      'Work that does not depend on this goes on.',
    ),
  );
}

function holdComment(context: ViewContext, hold: WaitOf<'hold'>): string {
  const { ledger } = context;
  const { task, rule, detail = '' } = hold;
  const isProse = rule === 'failed' || rule === 'same-finding' || rule === 'rounds';
  const verdicts = (task ? [task] : [...ledger.tasks.keys()]).flatMap((id) => judgementsOf(ledger, id));
  const history = verdicts.toSorted((a, b) => a.seq - b.seq).slice(-MOST_VERDICTS);
  const lastRun = runUrl(context, lastClosed(ledger, task)?.id);
  return blocks(
    statusLine(
      context,
      task && taskName(task),
      'held',
      task && attemptOf(context, task),
      task && escalationOf(ledger, task),
    ),
    `## ${holdCause(hold)}`,
    isProse ? quote(detail) : codeBlock(plainLines(detail, 4000), Infinity),
    within(
      room(context, 2000),
      failingWithoutChange(ledger, hold).map((run) => `${codeSpan(run)} also fails without the change.`),
    ),
    `**Next:** ${holdRemedy(ledger, hold)}`,
    ledger.orders.size > 0 && `**Spend:** ${spendInFull(context)}`,
    section('Still open', bullets(room(context, 4000), stillOpen(ledger, task).map(findingLine))),
    section(
      'History',
      bullets(
        room(context, 8000),
        history.map((evidence) => verdictLine(context, evidence, !task)),
      ),
    ),
    lastRun && link('Log of the last run', lastRun),
    collapsed('Check the work out locally', checkout(context, task)),
  );
}

function checkout({ ledger }: ViewContext, task: TaskId | undefined): string {
  const work = task && unlandedWork(ledger, task);
  const ref = work ? workRefOf(ledger.issue, work) : ledger.head.pushed && branchOf(ledger.issue);
  return ref ? codeBlock(`git fetch origin ${ref}\ngit switch --detach FETCH_HEAD`, Infinity, 'sh') : '';
}
