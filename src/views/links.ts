import { verdictKey } from '../pipeline/effects.ts';
import { pullOf, type Dated } from '../pipeline/ledger.ts';
import type { Evidence } from '../schema/evidence.ts';
import { JOURNAL_REF, journalPaths } from '../schema/names.ts';
import { link, type Room } from './markdown.ts';
import type { Scene } from './scene.ts';

export const issueUrl = ({ repoUrl, ledger }: Scene) => `${repoUrl}/issues/${ledger.issue}`;

export const pullUrl = ({ ledger }: Scene) => pullOf(ledger)?.url;

export const diffUrl = (scene: Scene) => pullUrl(scene) && `${pullUrl(scene)}/files`;

/** By default, a record as the branch last had it: they leave it before the ship gate. */
export const recordUrl = ({ repoUrl, ledger }: Scene, path: string, commit = ledger.recorded ?? ledger.head.commit) =>
  `${repoUrl}/blob/${commit}/${path}`;

/** A comment is often written before the check run that it cites exists. The architect's audit gets none. */
export const verdictUrl = ({ repoUrl, ledger }: Scene, evidence: Dated<Evidence>) =>
  ledger.published.get(verdictKey(evidence, evidence.commit))?.url ??
  (evidence.proof === 'architect' ? undefined : `${repoUrl}/commit/${evidence.commit}/checks`);

export const runUrl = ({ ledger }: Scene, order: string | undefined) => ledger.orders.get(order ?? '')?.binding?.url;

export function artifactUrl({ ledger }: Scene, order: string | undefined): string | undefined {
  const { binding, closed } = ledger.orders.get(order ?? '') ?? {};
  return binding && closed?.artifact ? `${binding.url}/artifacts/${closed.artifact}` : undefined;
}

/** Room for a list whose every item is also in the journal. */
export const room = ({ repoUrl, ledger }: Scene, bytes: number): Room => ({
  bytes,
  rest: link('the journal', `${repoUrl}/blob/${JOURNAL_REF}/${journalPaths.facts(ledger.issue)}`),
});
