import { holdsFor, isInDoubt } from '../../pipeline/ledger/waits.ts';
import { desired, type Effect } from '../../pipeline/output/effects.ts';
import type { ViewContext } from '../../views/context.ts';
import type { Pass } from '../context.ts';

/** All that is done for a job whose journal is in doubt: people are told, and answered. */
const SAFE: Effect['kind'][] = ['call', 'notice', 'reaction', 'notify'];

/** The effects that a job still owes, with one notification per configured channel. */
export function pendingEffectsOf({ settings, unsettled }: Pass, context: ViewContext): Map<string, Effect> {
  const { ledger, progress } = context;
  const isDoubted = isInDoubt(ledger);
  const isRefused = holdsFor(ledger, 'fault').length > 0;
  const pendingEffects = new Map<string, Effect>();
  for (const [key, effect] of desired(context, progress)) {
    if (isDoubted && !SAFE.includes(effect.kind)) continue;
    if (isRefused && (effect.kind === 'pull' || effect.kind === 'gate')) continue;
    if (effect.kind === 'merge' && unsettled.has(ledger.issue)) continue;
    if (effect.kind !== 'notify') pendingEffects.set(key, effect);
    else
      for (const channel of settings.notifyUrls.keys()) pendingEffects.set(`${key}:${channel}`, { ...effect, channel });
  }
  for (const key of pendingEffects.keys()) if (ledger.published.has(key)) pendingEffects.delete(key);
  return pendingEffects;
}
