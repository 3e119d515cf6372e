import { createHmac, randomUUID } from 'node:crypto';
import PQueue from 'p-queue';
import { repoShape, userShape } from './shapes/accounts.ts';
import type { Login } from './state/records.ts';
import { APP, type StandInState } from './state/state.ts';

const REPLY_TIMEOUT_MS = 10_000;
/** Sent whatever the App subscribed to. */
const UNSOLICITED = ['installation', 'check_run'];

export const isLoopback = (url: string) => ['127.0.0.1', 'localhost', '[::1]'].includes(new URL(url).hostname);

/** Delivers signed webhooks one at a time. Like GitHub, it never retries. */
export class Webhooks {
  readonly #queue = new PQueue({ concurrency: 1 });
  readonly #closed = new AbortController();

  send(standIn: StandInState, route: string, sender: Login, repoId: number | undefined, details: () => object) {
    const { webhookUrl: url, webhookSecret, events, installation } = standIn.registration;
    const [event = route, action] = route.split('.');
    if (!url || ![...events, ...UNSOLICITED].includes(event)) return;
    if (installation !== 'active' && event !== 'installation') return;

    const body = JSON.stringify({
      action,
      sender: userShape(standIn, sender),
      repository: repoId && repoShape(standIn, standIn.db.repos.get(repoId)),
      installation: { id: APP.installationId, node_id: `I_${APP.installationId}` },
      ...details(),
    });
    const headers = {
      'content-type': 'application/json',
      'x-github-event': event,
      'x-github-delivery': randomUUID(),
      'x-hub-signature-256': `sha256=${createHmac('sha256', webhookSecret).update(body).digest('hex')}`,
    };
    const report = (status: number) =>
      standIn.events.emit('exchange', {
        kind: 'webhook',
        actor: sender,
        route,
        url,
        request: JSON.parse(body),
        status,
      });
    // A manifest may name a public address, and nothing here may leave the machine.
    const delays = isLoopback(url) ? standIn.faults.deliveryDelaysMs() : [];
    if (delays.length === 0) report(0);
    const deliver = () => void this.#queue.add(async () => report(await this.#post(url, headers, body)));
    for (const delay of delays) {
      if (delay > 0) setTimeout(deliver, delay).unref();
      else deliver();
    }
  }

  async close() {
    this.#closed.abort();
    await this.#queue.onIdle();
  }

  async #post(url: string, headers: Record<string, string>, body: string) {
    const signal = AbortSignal.any([this.#closed.signal, AbortSignal.timeout(REPLY_TIMEOUT_MS)]);
    try {
      const response = await fetch(url, { method: 'POST', headers, body, signal, redirect: 'manual' });
      await response.arrayBuffer();
      return response.status;
    } catch {
      return 0;
    }
  }
}
