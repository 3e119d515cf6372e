import type { Call } from '../../pipeline/effects.ts';
import { notification } from '../../views/notification.ts';
import type { Scene } from '../../views/scene.ts';
import type { Site } from '../site.ts';
import type { Errand } from './errand.ts';

const TIMEOUT_MS = 10_000;

/** Posts to one incoming webhook. Its address is a secret, so no error repeats it. */
export function notify(
  { client }: Site,
  scene: Scene,
  about: Call | 'runner-offline' | 'shipped',
  url: string,
): Errand {
  // The ledger moves on while the preview link is fetched.
  const then = structuredClone(scene.ledger);
  return {
    async run() {
      const preview = then.head.pushed ? await client.previewUrl(then.head.commit) : undefined;
      const response = await fetch(url, {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify(notification({ ...scene, ledger: then }, about, preview)),
        redirect: 'error',
        signal: AbortSignal.timeout(TIMEOUT_MS),
      }).catch(() => undefined);
      await response?.body?.cancel();
      if (!response?.ok) throw new Error(`A chat webhook answered ${response?.status ?? 'nothing'}.`);
      return {};
    },
  };
}
