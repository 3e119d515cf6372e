import type { Actor } from './api/actor.ts';
import type { Reply } from './api/reply.ts';

/** A request to the API or to git, from someone known. `route` is as an `Exchange` names it. */
export interface KnownRequest {
  actor: Actor;
  route: string;
  writes: boolean;
  /** The same for any two reads that a lagging replica could answer alike. */
  readKey?: string;
}

/** Faults that strike in the middle of the stand-in's work, where `serve` cannot reach. */
export type Fault = 'actionMissing' | 'artifactQuotaFull' | 'dropQueuedJobs' | 'mergeableUnknown' | 'moveApprovals';

/** The places where tests make GitHub misbehave. These defaults are a day on which nothing does. */
export const NO_FAULTS = {
  serve: (_request: KnownRequest, serve: () => Promise<Reply>) => serve(),
  strikes: (_fault: Fault) => false,
  limitsOn: (_request: KnownRequest) => ({ perHour: 1_000_000, writesPerMinute: Infinity, isThrottled: false }),
  /** One for each copy of a webhook that is delivered. */
  deliveryDelaysMs: () => [0],
  pickUpDelayMs: () => 0,
  tokenLifetimeMs: () => 3_600_000,
};
export type Faults = typeof NO_FAULTS;
