import colors from 'picocolors';
import type { PersonWait } from '../../pipeline/output/effects.ts';
import { ciKey, preshipKey, signoffsOf } from '../../pipeline/tasks/ship.ts';
import type { Gate } from '../../schema/role.ts';
import { preshipRows, preshipTable } from '../../views/check-runs/preship.ts';
import { callComment } from '../../views/comments/call.ts';
import { gateComment } from '../../views/comments/gate.ts';
import type { ViewContext } from '../../views/context.ts';
import { checklists } from '../../views/pull/checklist.ts';
import { sprintRows } from '../../views/pull/sprints.ts';
import { holdPage } from './hold.ts';
import { renderMarkdown } from './render-markdown.ts';

const MOST_COLUMNS = 100;

/** What a person would open from the gate's comment. */
const READING: Record<Gate, (context: ViewContext) => (string | undefined)[]> = {
  prd: ({ ledger }) => [ledger.prd?.text],
  plan: (context) => [checklists(context, sprintRows(context), Infinity)],
  ship: (context) => {
    const last = context.ledger.evidence.get(ciKey(context)) ?? context.ledger.evidence.get(preshipKey(context));
    const signoff = signoffsOf(context).length > 0 ? 'To record a sign-off, type "signoff" and the login.' : undefined;
    return [last && preshipTable(preshipRows(context.ledger, last)), signoff];
  },
};

/** How to answer on GitHub. Here the prompt says how. */
const INSTRUCTIONS = /^(\*\*Approve\*\* this pull request|Comment `\/slipway answer ).*$/m;

function documentsOf(context: ViewContext, wait: PersonWait) {
  if (wait.kind === 'hold') return [holdPage(context, wait)];
  if (wait.kind === 'decision') return [callComment(context, wait).replace(INSTRUCTIONS, '')];
  return [...READING[wait.gate](context), gateComment(context, wait).replace(INSTRUCTIONS, '')];
}

/** A gate, decision or hold, set off from the progress around it. */
export function showWait(context: ViewContext, wait: PersonWait): string {
  const columns = Math.min(process.stdout.columns || MOST_COLUMNS, MOST_COLUMNS) - 2;
  return documentsOf(context, wait)
    .flatMap((markdown) => (markdown ? renderMarkdown(markdown, columns) : []))
    .join('\n\n')
    .replace(/^/gm, `${colors.cyan('│')} `);
}
