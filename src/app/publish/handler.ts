import type { EffectOutcome, Receipt } from '../events.ts';

/** GitHub took the request, but did not do what it asked. */
export class Refused extends Error {}

/** Nothing was sent, because what it was decided on has changed. */
export class Overtaken extends Error {}

/** One effect, ready to be carried out. Its text is fixed when it is made, from a ledger that is in the journal. */
export interface EffectHandler {
  /** Looks for it on GitHub, after any doubt about whether it was done. Absent where doing it twice is harmless. */
  find?(): Promise<EffectOutcome | undefined>;
  /** Notes each write but the last in `written`, for a retry to skip. Repeats could use up all that a rate limit allows. */
  send(written: Set<string>): Promise<EffectOutcome>;
}

export const published = (receipt: Receipt = {}): EffectOutcome => ({ type: 'published', receipt });
