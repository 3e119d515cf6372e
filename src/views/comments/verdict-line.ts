import type { Dated } from '../../pipeline/ledger.ts';
import type { Evidence } from '../../schema/evidence.ts';
import { text } from '../escape.ts';
import { worstFirst } from '../findings.ts';
import { isMachine } from '../judgements.ts';
import { verdictUrl } from '../links.ts';
import { dotted, link } from '../markdown.ts';
import { actorName, taskName, VERDICT_ICONS } from '../names.ts';
import type { Scene } from '../scene.ts';

/** One verdict in a list of them, with its worst finding. */
export function verdictLine(scene: Scene, evidence: Dated<Evidence>, namesTask: boolean): string {
  const { task, proof, verdict, attempt, findings } = evidence;
  const [worst] = verdict === 'PASS' ? [] : worstFirst(findings);
  return `${VERDICT_ICONS[verdict]} ${dotted(
    namesTask ? taskName(task) : `attempt ${attempt}`,
    link(`${isMachine(evidence) ? 'machine checks' : actorName(proof)}: ${verdict}`, verdictUrl(scene, evidence)),
    worst && text(worst.title, 120) + (findings.length > 1 ? ` (and ${findings.length - 1} more)` : ''),
  )}`;
}
