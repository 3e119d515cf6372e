import { sprintOf } from '../../schema/task.ts';
import { dated, type Folds } from './state.ts';

export const jobFolds = {
  started(ledger, fact) {
    ledger.start = fact;
    ledger.route = fact.route;
    ledger.base = fact.commit;
    ledger.reviewedCode = fact.code;
    ledger.head = { commit: fact.commit, code: fact.code, at: fact.at, pushed: false, hasRecords: false };
  },
  rerouted(ledger, { route }) {
    ledger.route = route;
  },
  ended(ledger, fact) {
    ledger.end = dated(ledger, fact);
  },
  revived(ledger) {
    ledger.end = undefined;
  },
  accepted() {},

  waiting(ledger, fact) {
    const wait = dated(ledger, fact.wait);
    ledger.waits.set(wait.id, wait);
    ledger.waited.push(wait);
    if (wait.kind === 'hold' && wait.task && sprintOf(wait.task)) ledger.unrecorded.add(wait.task);
  },
  lifted(ledger, { id }) {
    ledger.waits.delete(id);
  },

  noted(ledger, fact) {
    ledger.notices.push(dated(ledger, fact));
  },
  intended(ledger, fact) {
    for (const key of fact.keys) ledger.intents.set(key, fact);
  },
  published(ledger, fact) {
    ledger.published.set(fact.key, fact);
    ledger.intents.delete(fact.key);
  },
} satisfies Partial<Folds>;
