import type { Config } from '../schema/config.ts';
import type { Fact, News } from '../schema/fact.ts';
import { apply } from './fold/fold.ts';
import type { Ledger } from './ledger.ts';

/** All that a decision may depend on. */
export interface Job {
  ledger: Ledger;
  config: Config;
  now: Date;
}

/** A job in the middle of a pass: facts fold at once, and are journalled together at its end. */
export interface Draft extends Job {
  unsaved: Fact[];
}

export function record(job: Draft, ...news: News[]): void {
  for (const item of news) {
    const fact = { ...item, at: job.now.toISOString() };
    apply(job.ledger, fact);
    job.unsaved.push(fact);
  }
}
