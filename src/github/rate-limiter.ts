import PQueue from 'p-queue';
import { z } from 'zod';
import { RateLimited } from './errors.ts';

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;

/** `create` makes content. `update` is any other write. */
export type Kind = 'read' | 'update' | 'create' | 'dispatch';

/** GitHub allows 900 points a minute on one endpoint, and 100 requests at once. */
const POINTS = 850;
const CONCURRENCY = 50;
/** It allows 80 creations a minute and 500 an hour. The last of them are kept for dispatches. */
const CREATIONS = { create: { minute: 64, hour: 420 }, dispatch: { minute: 78, hour: 495 } };

const Refusal = z.object({
  status: z.literal([403, 429]),
  message: z.string(),
  response: z.object({
    headers: z.object({
      date: z.string().optional(),
      'retry-after': z.coerce.number().optional().catch(undefined),
      'x-ratelimit-remaining': z.coerce.number().optional(),
      'x-ratelimit-reset': z.coerce.number().optional(),
    }),
  }),
});

class SlidingWindow {
  readonly #span: number;
  readonly #expiries: number[] = [];

  constructor(span: number) {
    this.#span = span;
  }

  /** When fewer than `limit` requests will be inside it. */
  roomAt(limit: number) {
    return this.#expiries.at(-limit) ?? 0;
  }

  add(now: number) {
    this.#expiries.push(now + this.#span);
    this.#expiries.splice(
      0,
      this.#expiries.findIndex((expiry) => expiry > now),
    );
  }
}

/** Keeps one installation under GitHub's limits. It never sleeps: a request goes now, or throws `RateLimited`. */
export class RateLimiter {
  readonly #minute: number;
  readonly #running = new PQueue({ concurrency: CONCURRENCY });
  readonly #endpoints = new Map<string, SlidingWindow>();
  readonly #creations: { minute: SlidingWindow; hour: SlidingWindow };
  #blockedUntil = 0;
  #strikes = 0;

  constructor(timeScale: number) {
    this.#minute = MINUTE * timeScale;
    this.#creations = { minute: new SlidingWindow(this.#minute), hour: new SlidingWindow(HOUR * timeScale) };
  }

  run<T>(endpoint: string, kind: Kind, send: () => Promise<T>): Promise<T> {
    const attempt = async () => {
      this.#admit(endpoint, kind);
      try {
        return await send();
      } catch (error) {
        const wait = this.#waitAskedBy(error);
        throw wait === undefined ? error : this.block(wait);
      }
    };
    return kind === 'dispatch' ? attempt() : this.#running.add(attempt, { throwOnTimeout: true });
  }

  /** Stops all requests. When GitHub names no time, the wait doubles with each refusal in a row. */
  block(wait = this.#backOff()): RateLimited {
    this.#blockedUntil = Math.max(this.#blockedUntil, Date.now() + wait);
    return new RateLimited(this.#blockedUntil);
  }

  #admit(endpoint: string, kind: Kind) {
    const now = Date.now();
    if (now < this.#blockedUntil) throw new RateLimited(this.#blockedUntil);

    const own = this.#endpoints.get(endpoint) ?? new SlidingWindow(this.#minute);
    this.#endpoints.set(endpoint, own);
    const windows = new Map([[own, kind === 'read' ? POINTS : POINTS / 5]]);
    if (kind === 'create' || kind === 'dispatch') {
      windows.set(this.#creations.minute, CREATIONS[kind].minute).set(this.#creations.hour, CREATIONS[kind].hour);
    }
    const until = Math.max(...[...windows].map(([window, limit]) => window.roomAt(limit)));
    if (now < until) throw new RateLimited(Math.ceil(until));
    for (const window of windows.keys()) window.add(now);
  }

  #waitAskedBy(error: unknown) {
    const refusal = Refusal.safeParse(error).data;
    if (!refusal) return undefined;
    const {
      date,
      'retry-after': after,
      'x-ratelimit-remaining': left,
      'x-ratelimit-reset': reset,
    } = refusal.response.headers;
    if (after !== undefined) return after * 1000;
    // By GitHub's clock, which may not agree with ours.
    if (left === 0 && reset) return Math.max(reset * 1000 - (Date.parse(date ?? '') || Date.now()), this.#minute / 60);
    return refusal.status === 429 || /rate limit/i.test(refusal.message) ? this.#backOff() : undefined;
  }

  #backOff() {
    const now = Date.now();
    // Requests that were in flight together are one refusal, and an old one is forgiven.
    if (now < this.#blockedUntil) return 0;
    if (now > this.#blockedUntil + this.#minute) this.#strikes = 0;
    return this.#minute * 2 ** Math.min(this.#strikes++, 4);
  }
}
