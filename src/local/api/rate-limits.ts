import type { KnownRequest } from '../faults.ts';
import type { StandInState } from '../state/state.ts';
import { ApiError } from './reply.ts';

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;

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

  let refusals = 0;
  return (request: KnownRequest) => {
    const { actor, route, writes } = request;
    const resource = route === 'POST /graphql' ? 'graphql' : 'core';
    const hour = windowOf(`${actor.kind} ${actor.login} ${resource}`, HOUR_MS);
    const minute = windowOf(`${actor.kind} ${actor.login} writes`, MINUTE_MS);
    const { perHour: limit, writesPerMinute, isThrottled } = standIn.faults.limitsOn(request);
    return {
      /** Throws if the request is over a limit. */
      admit() {
        if (hour.used >= limit) throw new ApiError(403, `API rate limit exceeded for ${actor.login}.`);
        if (!isThrottled && !(writes && minute.used >= writesPerMinute)) return;
        const headers = { 'retry-after': String(Math.max(Math.ceil((minute.endsAt - Date.now()) / 1000), 1)) };
        // GitHub answers with either.
        const status = refusals++ % 2 === 0 ? 403 : 429;
        throw new ApiError(status, 'You have exceeded a secondary rate limit. Please wait a few minutes.', { headers });
      },
      charge() {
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
