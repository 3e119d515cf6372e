import type { FactOf, NewFact } from '../../schema/fact.ts';
import type { Order } from '../../schema/order.ts';
import type { Result } from '../../schema/result.ts';
import type { Ticket } from '../../schema/work.ts';
import type { OrderState } from '../ledger/ledger.ts';

/** What came back from a run, once the App has checked where it came from. */
export interface Delivery<Kind = Ticket> {
  ticket: OrderState & Kind;
  order: Pick<Order, 'checks' | 'resumes'>;
  result: Result;
  /** Slipway's own commit of the files that the agent left. */
  work?: Pick<FactOf<'produced'>, 'commit' | 'dropped'>;
  finishedAt?: string;
  artifact?: number;
  /** How long the first retry waits, if the run was lost. */
  pauseMs?: number;
}

/** What an answer led to, and why it could not be used, if it could not. */
export interface Reading {
  facts: NewFact[];
  malformed?: string[];
}
