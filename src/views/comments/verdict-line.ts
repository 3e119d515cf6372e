import type { Dated } from '../../pipeline/ledger/ledger.ts';
import type { Evidence } from '../../schema/evidence.ts';
import type { ViewContext } from '../context.ts';
import { worstFirst } from '../sections/findings.ts';
import { isMachine, judgementsOf } from '../sections/judgements.ts';
import { text } from '../text/escape.ts';
import { verdictUrl } from '../text/links.ts';
import { dotted, link } from '../text/markdown.ts';
import { inWords, taskName, VERDICT_ICONS } from '../text/names.ts';

export const verdictLink = (context: ViewContext, evidence: Dated<Evidence>) =>
  link(
    `${isMachine(evidence) ? 'machine checks' : inWords(evidence.proof)}: ${evidence.verdict}`,
    verdictUrl(context, evidence),
  );

/** One verdict in a list of them, with its worst finding. */
export function verdictLine(context: ViewContext, evidence: Dated<Evidence>, namesTask: boolean): string {
  const { task, verdict, attempt, findings } = evidence;
  const [worst] = verdict === 'PASS' ? [] : worstFirst(findings);
  return `${VERDICT_ICONS[verdict]} ${dotted(
    namesTask || attempt === 0 ? taskName(task) : `attempt ${attempt}`,
    verdictLink(context, evidence),
    worst && text(worst.title, 120) + (findings.length > 1 ? ` (and ${findings.length - 1} more)` : ''),
  )}`;
}

/** What `/slipway eval` has found so far. */
export const evaluationLines = (context: ViewContext) =>
  context.progress.tasks
    .flatMap(({ id }) => judgementsOf(context.ledger, id))
    .map((evidence) => verdictLine(context, evidence, true));
