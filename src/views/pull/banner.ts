import type { FactOf } from '../../schema/fact.ts';
import { activityOf } from '../activity.ts';
import { comebackOf } from '../comeback.ts';
import { room } from '../links.ts';
import { alert, blocks, bullets, within } from '../markdown.ts';
import { needsOf } from '../needs.ts';
import type { Scene } from '../scene.ts';

const endings = ({ ledger }: Scene): Record<FactOf<'ended'>['how'], string> => ({
  shipped: alert('TIP', '**Shipped.**'),
  cancelled: alert('NOTE', `**Cancelled.** ${comebackOf(ledger).action}`),
  'merged-without-passing': alert('CAUTION', '**Merged without passing.** No release was made.'),
  evaluated: alert('NOTE', '**Evaluated.** Nothing was built.'),
});

/** Who acts next. It is the first thing on the screen, and its colour says whether the reader is needed. */
export function banner(scene: Scene): string {
  const { ledger, outlook } = scene;
  if (ledger.end) return endings(scene)[ledger.end.how];

  const needs = needsOf(ledger);
  const activity = bullets(room(scene, 1000), activityOf(scene));
  if (needs.length > 0) {
    const asks = within(
      room(scene, 2500),
      needs.map(({ title, action }) => `**${title}**<br>${action}`),
    );
    const kind = needs.some(({ wait }) => wait.kind === 'hold') ? 'WARNING' : 'IMPORTANT';
    return alert(kind, blocks(asks, activity && 'Meanwhile:', activity));
  }
  if (outlook.approved) return approved(scene);
  return alert(
    'NOTE',
    blocks('**Agents are at work.**<br>Nothing is needed from you.', activity || 'Waiting for a free runner.'),
  );
}

function approved({ ledger, config, outlook }: Scene): string {
  if (config.ship.merge === 'manual') return alert('TIP', '**Approved.** Merge to ship.');
  if (outlook.done.size < outlook.tasks.length)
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
