import type { FactOf } from '../../schema/fact.ts';
import type { ViewContext } from '../context.ts';
import { activityOf } from '../sections/activity.ts';
import { personActions } from '../sections/person-actions.ts';
import { resumeInstructions } from '../sections/resume-instructions.ts';
import { room } from '../text/links.ts';
import { alert, blocks, bullets, within } from '../text/markdown.ts';

const endings = ({ ledger }: ViewContext): Record<FactOf<'ended'>['how'], string> => ({
  shipped: alert('TIP', '**Shipped.**'),
  cancelled: alert('NOTE', `**Cancelled.** ${resumeInstructions(ledger).action}`),
  'merged-without-passing': alert('CAUTION', '**Merged without passing.** No release was made.'),
  evaluated: alert('NOTE', '**Evaluated.** Nothing was built.'),
});

/** Who acts next. It is the first thing on the screen, and its colour says whether the reader is needed. */
export function banner(context: ViewContext): string {
  const { ledger, progress } = context;
  if (ledger.end) return endings(context)[ledger.end.how];

  const needs = personActions(ledger);
  const activity = bullets(room(context, 1000), activityOf(context));
  if (needs.length > 0) {
    const asks = within(
      room(context, 2500),
      needs.map(({ title, action }) => `**${title}**<br>${action}`),
    );
    const kind = needs.some(({ wait }) => wait.kind === 'hold') ? 'WARNING' : 'IMPORTANT';
    return alert(kind, blocks(asks, activity && 'Meanwhile:', activity));
  }
  if (progress.approved) return approved(context);
  return alert(
    'NOTE',
    blocks('**Agents are at work.**<br>Nothing is needed from you.', activity || 'Waiting for a free runner.'),
  );
}

function approved({ ledger, config, progress }: ViewContext): string {
  if (config.ship.merge === 'manual') return alert('TIP', '**Approved.** Merge to ship.');
  if (progress.done.size < progress.tasks.length)
    return alert(
      'TIP',
      '**Approved.** Slipway will merge it once it passes its checks with the newest default branch.',
    );
  // Each head is tried once.
  const isRefused = ledger.notices.some(({ notice, at }) => notice.about === 'merge-refused' && at >= ledger.head.at);
  return isRefused
    ? alert('IMPORTANT', "**Approved,** but GitHub refused Slipway's merge. Merge it yourself.")
    : alert('TIP', '**Approved.** Slipway will merge it.');
}
