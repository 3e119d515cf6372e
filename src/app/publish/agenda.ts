import { desired, type Effect } from '../../pipeline/effects.ts';
import { holdsFor, isInDoubt } from '../../pipeline/waits.ts';
import type { Scene } from '../../views/scene.ts';
import type { Pass } from '../site.ts';

/** All that is done for a job whose journal is in doubt: people are told, and answered. */
const SAFE: Effect['kind'][] = ['call', 'notice', 'reaction', 'notify'];

/** The effects that a job still owes, with one notification per configured channel. */
export function agendaOf({ settings, unsettled }: Pass, scene: Scene): Map<string, Effect> {
  const { ledger, outlook } = scene;
  const isDoubted = isInDoubt(ledger);
  const isRefused = holdsFor(ledger, 'fault').length > 0;
  const agenda = new Map<string, Effect>();
  for (const [key, effect] of desired(scene, outlook)) {
    if (isDoubted && !SAFE.includes(effect.kind)) continue;
    if (isRefused && (effect.kind === 'pull' || effect.kind === 'gate')) continue;
    if (effect.kind === 'merge' && unsettled.has(ledger.issue)) continue;
    if (effect.kind !== 'notify') agenda.set(key, effect);
    else for (const channel of settings.notifyUrls.keys()) agenda.set(`${key}:${channel}`, { ...effect, channel });
  }
  for (const key of agenda.keys()) if (ledger.published.has(key)) agenda.delete(key);
  return agenda;
}
