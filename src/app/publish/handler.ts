import type { FactOf } from '../../schema/fact.ts';
import type { JobEvent } from '../context.ts';

export type Receipt = Omit<FactOf<'published'>, 'type' | 'at' | 'key'>;

/** GitHub took the request, but did not do what it asked. */
export class Refused extends Error {}

/** Nothing was sent, because what it was decided on has changed. */
export class Overtaken extends Error {}

/** Makes a write, unless an earlier try at the same effect did. */
export type Once = (name: string, write: () => Promise<unknown>) => Promise<void>;

/** One effect, ready to be carried out. Its text is fixed when it is made, from a ledger that is in the journal. */
export interface EffectHandler {
  /** Looks for it on GitHub, after any doubt about whether it was done. Absent where doing it twice is harmless. */
  find?(): Promise<Receipt | JobEvent['deliver'] | undefined>;
  /** Every write but the last goes through `once`. Repeated, it could take each turn that a rate limit allows. */
  run(once: Once): Promise<Receipt | JobEvent['deliver']>;
  /** What to tell the job if GitHub refuses for good. By default the effect is given up. */
  refused?(detail: string): JobEvent['deliver'];
  /** The same, if GitHub has only kept failing. By default that counts as a refusal. */
  wornOut?(detail: string): JobEvent['deliver'];
}
