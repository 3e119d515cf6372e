import colors from 'picocolors';
import { asKind, type Evidence } from '../../schema/evidence.ts';
import type { Fact, FactOf } from '../../schema/fact.ts';
import { taskOf } from '../../schema/task.ts';
import { noticeComment } from '../../views/comments/notice.ts';
import type { ViewContext } from '../../views/context.ts';
import { plain } from '../../views/text/escape.ts';
import { dotted } from '../../views/text/markdown.ts';
import { GATES, inWords, taskName } from '../../views/text/names.ts';
import { dollars, utc } from '../../views/text/units.ts';
import { renderMarkdown } from './render-markdown.ts';

const [STARTED, GOOD, BAD] = [colors.dim('▸'), colors.green('✓'), colors.red('✗')];
const UNDER_THE_WORDS = ' '.repeat('00:00:00 ✓ '.length);
const ENDINGS: Record<FactOf<'ended'>['how'], string> = {
  shipped: `${GOOD} shipped`,
  evaluated: `${GOOD} evaluated`,
  cancelled: `${BAD} cancelled`,
  'merged-without-passing': `${BAD} merged without passing`,
};

/** The lines that a fact is worth to someone watching. Most are worth none. */
export function progressLines(context: ViewContext, fact: Fact): string[] {
  if (fact.type === 'noted') return [`\n${renderMarkdown(noticeComment(context, fact.notice))}\n`];
  const [headline, ...details] = wordsFor(context, fact);
  if (!headline) return [];
  const time = colors.dim(new Date(fact.at).toTimeString().slice(0, 8));
  return [`${time} ${headline}`, ...details.map((detail) => UNDER_THE_WORDS + plain(detail, 160))];
}

function wordsFor({ ledger }: ViewContext, fact: Fact): string[] {
  switch (fact.type) {
    case 'ordered': {
      const { task, actor, attempt } = fact.ticket;
      return [`${STARTED} ${dotted(taskName(task), inWords(actor), attempt > 1 && `attempt ${attempt}`)}`];
    }
    case 'closed': {
      const order = ledger.orders.get(fact.order);
      const who = order && dotted(taskName(order.task), inWords(order.actor));
      if (fact.ending !== 'complete') return [`${BAD} ${who}: ${fact.ending}`, ...(fact.detail ? [fact.detail] : [])];
      return fact.costUsd > 0 ? [colors.dim(`  ${dotted(who, dollars(fact.costUsd))}`)] : [];
    }
    case 'proved':
      return verdict(fact.evidence);
    case 'returned':
      return [`${BAD} ${taskName(fact.task)} · returned`, ...fact.findings.map(({ title }) => title)];
    case 'landed':
      return [`${GOOD} ${taskName(fact.task)} · landed`];
    case 'waiting':
      return fact.wait.kind === 'provider'
        ? [
            `${BAD} ${fact.wait.isOutage ? "waiting out the model provider's outage" : "at the model's usage limit"} until ${utc(fact.wait.until)}`,
          ]
        : [];
    case 'ended':
      return [ENDINGS[fact.how]];
    default:
      return [];
  }
}

function verdict(proved: Evidence): string[] {
  const { task, proof, verdict: outcome, findings } = proved;
  const judged = asKind(proved, 'judge');
  if (proof === 'approval') return [`${GOOD} ${GATES[taskOf(task).gate].name} · approved`];
  const who = proof === 'preship' ? taskName(task) : dotted(taskName(task), inWords(proof));
  if (outcome === 'PASS') return judged || proof === 'preship' ? [`${GOOD} ${who}: PASS`] : [];

  const unmet = (judged?.criteria ?? [])
    .filter(({ status }) => status === 'FAIL')
    .flatMap(({ text, evidence }) => [text, evidence]);
  const blocking = findings.filter(({ owner }) => owner).map(({ title }) => title);
  return [`${BAD} ${who}: ${colors.red(outcome)}`, ...(unmet.length > 0 ? unmet : blocking)];
}
