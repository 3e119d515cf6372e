import type { Effect } from '../../pipeline/output/effects.ts';
import type { ViewContext } from '../../views/context.ts';
import { notification } from '../../views/notification.ts';
import type { RepoContext } from '../context.ts';
import { published, type EffectHandler } from './handler.ts';

const TIMEOUT_MS = 10_000;

/** Posts to one incoming webhook. Its address is a secret, so no error repeats it. */
export function notify(repo: RepoContext, context: ViewContext, effect: Effect & { kind: 'notify' }): EffectHandler {
  const url = repo.settings.notifyUrls[effect.channel ?? 0] ?? '';
  // The ledger moves on while the preview link is fetched.
  const ledger = structuredClone(context.ledger);
  return {
    async send() {
      const preview = ledger.head.pushed ? await repo.client.previewUrl(ledger.head.commit) : undefined;
      const response = await fetch(url, {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify(notification({ ...context, ledger }, effect.about, preview)),
        redirect: 'error',
        signal: AbortSignal.timeout(TIMEOUT_MS),
      }).catch(() => undefined);
      await response?.body?.cancel();
      if (!response?.ok) throw new Error(`A chat webhook answered ${response?.status ?? 'nothing'}.`);
      return published();
    },
  };
}
