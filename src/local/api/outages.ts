import { setTimeout as sleep } from 'node:timers/promises';
import type { StandInState } from '../state/state.ts';
import type { Actor } from './actor.ts';
import { ApiError, type Reply } from './reply.ts';

const STALE_FOR_MS = 60_000;

export const isExposed = (standIn: StandInState, actor: Actor, route: string) =>
  actor.kind !== 'account' && (standIn.faults.only?.test(route) ?? true);

/** Runs `serve` on a server that is slow, and may fail before it or, for a write, after it. */
export async function unreliably<T>(standIn: StandInState, writes: boolean, serve: () => Promise<T>) {
  if (standIn.faults.latencyMs > 0) await sleep(standIn.faults.latencyMs);
  if (standIn.dice.strikes('failBefore')) throw new ApiError(502, 'Server Error');
  const result = await serve();
  if (writes && standIn.dice.strikes('failAfter')) throw new ApiError(502, 'Server Error');
  return result;
}

/** A replica that lags: it may answer a read as it did a moment ago. */
export function laggingReplica(standIn: StandInState) {
  const recent = new Map<string, { reply: Reply; until: number }>();
  return async (key: string, read: () => Promise<Reply>) => {
    for (const [oldest, { until }] of recent) {
      if (until > Date.now()) break;
      recent.delete(oldest);
    }
    const earlier = recent.get(key);
    if (earlier && standIn.dice.strikes('staleReads')) return earlier.reply;
    const reply = await read();
    recent.delete(key);
    if (standIn.faults.staleReads > 0) recent.set(key, { reply, until: Date.now() + STALE_FOR_MS * standIn.timeScale });
    return reply;
  };
}
