import { setTimeout as sleep } from 'node:timers/promises';
import type { Site } from '../site.ts';
import type { Actor } from './actor.ts';
import { Refusal, type Reply } from './reply.ts';

const STALE_FOR_MS = 60_000;

export const isExposed = (site: Site, actor: Actor, route: string) =>
  actor.kind !== 'account' && (site.faults.only?.test(route) ?? true);

/** Runs `serve` on a server that is slow, and may fail before it or, for a write, after it. */
export async function unreliably<T>(site: Site, writes: boolean, serve: () => Promise<T>) {
  if (site.faults.latencyMs > 0) await sleep(site.faults.latencyMs);
  if (site.dice.strikes('failBefore')) throw new Refusal(502, 'Server Error');
  const result = await serve();
  if (writes && site.dice.strikes('failAfter')) throw new Refusal(502, 'Server Error');
  return result;
}

/** A replica that lags: it may answer a read as it did a moment ago. */
export function laggingReplica(site: Site) {
  const recent = new Map<string, { reply: Reply; until: number }>();
  return async (key: string, read: () => Promise<Reply>) => {
    for (const [oldest, { until }] of recent) {
      if (until > Date.now()) break;
      recent.delete(oldest);
    }
    const earlier = recent.get(key);
    if (earlier && site.dice.strikes('staleReads')) return earlier.reply;
    const reply = await read();
    recent.delete(key);
    if (site.faults.staleReads > 0) recent.set(key, { reply, until: Date.now() + STALE_FOR_MS * site.timeScale });
    return reply;
  };
}
