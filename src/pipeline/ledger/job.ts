import type { Config } from '../../schema/config.ts';
import type { Fact, NewFact } from '../../schema/fact.ts';
import { apply } from '../fold/fold.ts';
import type { Ledger } from './ledger.ts';

/** All that a decision may depend on. */
export interface Job {
  ledger: Ledger;
  config: Config;
  now: Date;
}

/** A job in the middle of a pass: facts fold at once, and are journalled together at its end. */
export interface MutableJob extends Job {
  unsaved: Fact[];
}

export function record(job: MutableJob, ...facts: NewFact[]): void {
  for (const item of facts) {
    const fact = { ...item, at: job.now.toISOString() };
    apply(job.ledger, fact);
    job.unsaved.push(fact);
  }
}
