import type { StandInState } from '../state/state.ts';
import type { Actor } from './actor.ts';
import { ApiError } from './reply.ts';

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
const USUAL_LIMIT = 1_000_000;

/** Counts each actor's requests by the hour and its writes by the minute. */
export function rateLimits(standIn: StandInState) {
  const windows = new Map<string, { used: number; endsAt: number }>();
  const windowOf = (key: string, lengthMs: number) => {
    const open = windows.get(key);
    if (open && open.endsAt > Date.now()) return open;
    const next = { used: 0, endsAt: Date.now() + lengthMs * standIn.timeScale };
    windows.set(key, next);
    return next;
  };

  return (actor: Actor, resource: 'core' | 'graphql') => {
    const hour = windowOf(`${actor.kind} ${actor.login} ${resource}`, HOUR_MS);
    const minute = windowOf(`${actor.kind} ${actor.login} writes`, MINUTE_MS);
    const limit = actor.kind === 'account' ? USUAL_LIMIT : standIn.faults.primaryLimit;
    return {
      /** Throws if the request is over a limit. */
      admit(writes: boolean) {
        if (hour.used >= limit) throw new ApiError(403, `API rate limit exceeded for ${actor.login}.`);
        if (!standIn.dice.strikes('throttle') && !(writes && minute.used >= standIn.faults.secondaryLimit)) return;
        const headers = { 'retry-after': String(Math.max(Math.ceil((minute.endsAt - Date.now()) / 1000), 1)) };
        const status = standIn.dice.roll('secondaryStatus') < 0.5 ? 403 : 429;
        throw new ApiError(status, 'You have exceeded a secondary rate limit. Please wait a few minutes.', { headers });
      },
      charge(writes: boolean) {
        hour.used++;
        if (writes) minute.used++;
      },
      headers: () => ({
        'x-ratelimit-limit': String(limit),
        'x-ratelimit-used': String(hour.used),
        'x-ratelimit-remaining': String(Math.max(limit - hour.used, 0)),
        'x-ratelimit-reset': String(Math.ceil(hour.endsAt / 1000)),
        'x-ratelimit-resource': resource,
      }),
    };
  };
}
