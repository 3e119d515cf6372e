import { stateOf } from '../../pipeline/ledger.ts';
import { branchOf, workRefOf } from '../../schema/names.ts';
import type { WaitOf } from '../../schema/wait.ts';
import { code, codeBlock, plain, plainLines, quote, text } from '../escape.ts';
import { findingLine, stillOpen } from '../findings.ts';
import { failingWithoutChange, holdCause, holdRemedy } from '../holds.ts';
import { judgementsOf } from '../judgements.ts';
import { room, runUrl } from '../links.ts';
import { blocks, bullets, fold, link, section, spaced, within } from '../markdown.ts';
import { command, taskName } from '../names.ts';
import type { Scene } from '../scene.ts';
import { attemptOf, spendInFull, statusLine } from '../status-line.ts';
import { verdictLine } from './verdict-line.ts';

const MOST_VERDICTS = 12;

export const callComment = (scene: Scene, wait: WaitOf<'decision' | 'hold'>) =>
  wait.kind === 'decision' ? decisionComment(scene, wait) : holdComment(scene, wait);

function decisionComment(scene: Scene, { id, task, question }: WaitOf<'decision'>): string {
  const options = question.options.map((option, index) => `${index + 1}. ${text(option, 500)}`);
  const inWords = command(`answer ${id} <your answer>`);
  return blocks(
    statusLine(scene, task && taskName(task), `decision ${id}`),
    '## Decision needed',
    quote(question.text, 3000),
    within(room(scene, 10_000), options, '\n'),
    plain(question.recommendation) && `**Recommended:** ${text(question.recommendation, 1000)}`,
    spaced(
      options.length > 0
        ? `Comment ${command(`answer ${id} 1`)} to pick by number, or ${inWords}.`
        : `Comment ${inWords}.`,
      'Work that does not depend on this goes on.',
    ),
  );
}

function holdComment(scene: Scene, hold: WaitOf<'hold'>): string {
  const { ledger } = scene;
  const { task, rule, detail = '' } = hold;
  const isProse = rule === 'failed' || rule === 'same-finding' || rule === 'rounds';
  const verdicts = (task ? [task] : [...ledger.tasks.keys()]).flatMap((id) => judgementsOf(ledger, id));
  const history = verdicts.toSorted((a, b) => a.seq - b.seq).slice(-MOST_VERDICTS);
  const lastRun = runUrl(
    scene,
    [...ledger.orders.values()].findLast((order) => order.closed && (!task || order.task === task))?.id,
  );
  return blocks(
    statusLine(scene, task && taskName(task), 'held', task && attemptOf(scene, task)),
    `## ${holdCause(hold)}`,
    isProse ? quote(detail) : codeBlock(plainLines(detail, 4000), Infinity),
    within(
      room(scene, 2000),
      failingWithoutChange(ledger, hold).map((run) => `${code(run)} also fails without the change.`),
    ),
    `**Next:** ${holdRemedy(ledger, hold)}`,
    ledger.orders.size > 0 && `**Spend:** ${spendInFull(scene)}`,
    section('Still open', bullets(room(scene, 4000), stillOpen(ledger, task).map(findingLine))),
    section(
      'History',
      bullets(
        room(scene, 8000),
        history.map((evidence) => verdictLine(scene, evidence, !task)),
      ),
    ),
    lastRun && link('Log of the last run', lastRun),
    fold('Check the work out locally', checkout(scene, task)),
  );
}

function checkout({ ledger }: Scene, task = ''): string {
  const { candidate, parts, round } = stateOf(ledger, task);
  const commit = [...parts.values()].at(-1)?.commit ?? candidate?.commit;
  const isOwnWork = commit !== undefined && commit !== round?.base;
  const ref = isOwnWork ? workRefOf(ledger.issue, commit) : ledger.head.pushed && branchOf(ledger.issue);
  return ref ? codeBlock(`git fetch origin ${ref}\ngit switch --detach FETCH_HEAD`, Infinity, 'sh') : '';
}
