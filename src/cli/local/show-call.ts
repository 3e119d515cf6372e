import colors from 'picocolors';
import type { Call } from '../../pipeline/effects.ts';
import { ciKey, preshipKey, signoffsOf } from '../../pipeline/tasks/ship.ts';
import type { Gate } from '../../schema/role.ts';
import { callComment } from '../../views/comments/call.ts';
import { gateComment } from '../../views/comments/gate.ts';
import { checklists } from '../../views/pull/checklist.ts';
import { sprintRows } from '../../views/pull/sprints.ts';
import type { Scene } from '../../views/scene.ts';
import { preshipRows, preshipTable } from '../../views/verdict/preship.ts';
import { holdPage } from './hold.ts';
import { renderMarkdown } from './render-markdown.ts';

const MOST_COLUMNS = 100;

/** What a person would open from the gate's comment. */
const READING: Record<Gate, (scene: Scene) => (string | undefined)[]> = {
  prd: ({ ledger }) => [ledger.prd?.text],
  plan: (scene) => [checklists(scene, sprintRows(scene), Infinity)],
  ship: (scene) => {
    const last = scene.ledger.evidence.get(ciKey(scene)) ?? scene.ledger.evidence.get(preshipKey(scene));
    const signoff = signoffsOf(scene).length > 0 ? 'To record a sign-off, type "signoff" and the login.' : undefined;
    return [last && preshipTable(preshipRows(scene.ledger, last)), signoff];
  },
};

/** How to answer on GitHub. Here the prompt says how. */
const INSTRUCTIONS = /^(\*\*Approve\*\* this pull request|Comment `\/slipway answer ).*$/m;

function documentsOf(scene: Scene, call: Call) {
  if (call.kind === 'hold') return [holdPage(scene, call)];
  if (call.kind === 'decision') return [callComment(scene, call).replace(INSTRUCTIONS, '')];
  return [...READING[call.gate](scene), gateComment(scene, call).replace(INSTRUCTIONS, '')];
}

/** A gate, decision or hold, set off from the progress around it. */
export function showCall(scene: Scene, call: Call): string {
  const columns = Math.min(process.stdout.columns || MOST_COLUMNS, MOST_COLUMNS) - 2;
  return documentsOf(scene, call)
    .flatMap((markdown) => (markdown ? renderMarkdown(markdown, columns) : []))
    .join('\n\n')
    .replace(/^/gm, `${colors.cyan('│')} `);
}
