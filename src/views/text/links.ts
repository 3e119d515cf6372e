import { pullOf, type Dated } from '../../pipeline/ledger/ledger.ts';
import { verdictKey } from '../../pipeline/output/effects.ts';
import { asKind, type Evidence } from '../../schema/evidence.ts';
import { JOURNAL_REF, journalPaths } from '../../schema/names.ts';
import { taskOf } from '../../schema/task.ts';
import type { ViewContext } from '../context.ts';
import { link, type Room } from './markdown.ts';

export const issueUrl = ({ repoUrl, ledger }: ViewContext) => `${repoUrl}/issues/${ledger.issue}`;

export const pullUrl = ({ ledger }: ViewContext) => pullOf(ledger)?.url;

export const diffUrl = (context: ViewContext) => pullUrl(context) && `${pullUrl(context)}/files`;

/** By default, a record as the branch last had it: they leave it before the ship gate. */
export const recordUrl = (
  { repoUrl, ledger }: ViewContext,
  path: string,
  commit = ledger.recorded ?? ledger.head.commit,
) => `${repoUrl}/blob/${commit}/${path}`;

/** A comment is often written before the check run that it cites exists. The architect's audit gets none. */
export const verdictUrl = ({ repoUrl, ledger }: ViewContext, evidence: Dated<Evidence>) =>
  ledger.published.get(verdictKey(evidence, evidence.commit))?.url ??
  (asKind(evidence, 'judge') && taskOf(evidence.task).about === 'document'
    ? undefined
    : `${repoUrl}/commit/${evidence.commit}/checks`);

export const runUrl = ({ ledger }: ViewContext, order: string | undefined) =>
  ledger.orders.get(order ?? '')?.binding?.url;

export function artifactUrl({ ledger }: ViewContext, order: string | undefined): string | undefined {
  const { binding, closed } = ledger.orders.get(order ?? '') ?? {};
  return binding && closed?.artifact ? `${binding.url}/artifacts/${closed.artifact}` : undefined;
}

/** Room for a list whose every item is also in the journal. */
export const room = ({ repoUrl, ledger }: ViewContext, bytes: number): Room => ({
  bytes,
  rest: link('the journal', `${repoUrl}/blob/${JOURNAL_REF}/${journalPaths.facts(ledger.issue)}`),
});
