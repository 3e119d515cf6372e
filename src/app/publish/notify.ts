import type { PersonWait } from '../../pipeline/output/effects.ts';
import type { ViewContext } from '../../views/context.ts';
import { notification } from '../../views/notification.ts';
import type { RepoContext } from '../context.ts';
import type { EffectHandler } from './handler.ts';

const TIMEOUT_MS = 10_000;

/** Posts to one incoming webhook. Its address is a secret, so no error repeats it. */
export function notify(
  { client }: RepoContext,
  context: ViewContext,
  about: PersonWait | 'runner-offline' | 'shipped',
  url: string,
): EffectHandler {
  // The ledger moves on while the preview link is fetched.
  const then = structuredClone(context.ledger);
  return {
    async run() {
      const preview = then.head.pushed ? await client.previewUrl(then.head.commit) : undefined;
      const response = await fetch(url, {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify(notification({ ...context, ledger: then }, about, preview)),
        redirect: 'error',
        signal: AbortSignal.timeout(TIMEOUT_MS),
      }).catch(() => undefined);
      await response?.body?.cancel();
      if (!response?.ok) throw new Error(`A chat webhook answered ${response?.status ?? 'nothing'}.`);
      return {};
    },
  };
}
