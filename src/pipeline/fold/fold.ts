import type { Fact } from '../../schema/fact.ts';
import { emptyLedger, type Ledger } from '../ledger/ledger.ts';
import { jobFolds } from './job.ts';
import { landingFolds } from './landing.ts';
import { orderFolds } from './orders.ts';
import { peopleFolds } from './people.ts';
import type { Folds } from './state.ts';
import { workFolds } from './work.ts';

const FOLDS: Folds = { ...jobFolds, ...peopleFolds, ...orderFolds, ...workFolds, ...landingFolds };

/** Reads no configuration, clock or threshold, so a new release or setting changes only future decisions. */
export function fold(issue: number, facts: Iterable<Fact>): Ledger {
  const ledger = emptyLedger(issue);
  for (const fact of facts) apply(ledger, fact);
  return ledger;
}

export function apply(ledger: Ledger, fact: Fact): void {
  ledger.seq += 1;
  ledger.at = fact.at;
  (FOLDS[fact.type] as (ledger: Ledger, fact: Fact) => void)(ledger, fact);
}
