import type { Dated } from '../../pipeline/ledger.ts';
import type { Evidence } from '../../schema/evidence.ts';
import { text } from '../escape.ts';
import { worstFirst } from '../findings.ts';
import { isMachine, judgementsOf } from '../judgements.ts';
import { verdictUrl } from '../links.ts';
import { dotted, link } from '../markdown.ts';
import { actorName, taskName, VERDICT_ICONS } from '../names.ts';
import type { Scene } from '../scene.ts';

export const verdictLink = (scene: Scene, evidence: Dated<Evidence>) =>
  link(
    `${isMachine(evidence) ? 'machine checks' : actorName(evidence.proof)}: ${evidence.verdict}`,
    verdictUrl(scene, evidence),
  );

/** One verdict in a list of them, with its worst finding. */
export function verdictLine(scene: Scene, evidence: Dated<Evidence>, namesTask: boolean): string {
  const { task, verdict, attempt, findings } = evidence;
  const [worst] = verdict === 'PASS' ? [] : worstFirst(findings);
  return `${VERDICT_ICONS[verdict]} ${dotted(
    namesTask || attempt === 0 ? taskName(task) : `attempt ${attempt}`,
    verdictLink(scene, evidence),
    worst && text(worst.title, 120) + (findings.length > 1 ? ` (and ${findings.length - 1} more)` : ''),
  )}`;
}

/** What `/slipway eval` has found so far. */
export const evaluationLines = (scene: Scene) =>
  scene.outlook.tasks
    .flatMap(({ id }) => judgementsOf(scene.ledger, id))
    .map((evidence) => verdictLine(scene, evidence, true));
