import type { FactOf } from '../../schema/fact.ts';
import { activityOf } from '../activity.ts';
import { room } from '../links.ts';
import { alert, blocks, bullets, within } from '../markdown.ts';
import { command } from '../names.ts';
import { needsOf } from '../needs.ts';
import type { Scene } from '../scene.ts';

const ENDINGS: Record<FactOf<'ended'>['how'], string> = {
  shipped: alert('TIP', '**Shipped.**'),
  cancelled: alert('NOTE', `**Cancelled.** Comment ${command('resume')} to carry on.`),
  'merged-without-passing': alert('CAUTION', '**Merged without passing.** No release was made.'),
  evaluated: alert('NOTE', '**Evaluated.** Nothing was built.'),
};

/** Who acts next. It is the first thing on the screen, and its colour says whether the reader is needed. */
export function banner(scene: Scene): string {
  const { ledger, outlook, config } = scene;
  if (ledger.end) return ENDINGS[ledger.end.how];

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
  if (outlook.approved) {
    return alert(
      'TIP',
      `**Approved.** ${config.ship.merge === 'manual' ? 'Merge to ship.' : 'Slipway will merge it.'}`,
    );
  }
  return alert(
    'NOTE',
    blocks('**Agents are at work.**<br>Nothing is needed from you.', activity || 'Waiting for a free runner.'),
  );
}
