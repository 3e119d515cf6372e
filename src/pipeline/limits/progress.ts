import { stateOf } from '../ledger.ts';
import { FIX_ROUNDS } from '../tasks/review.ts';
import type { Limit } from './limit.ts';

// Rules for work that is going nowhere.

export const attempts: Limit = ({ task, proof }, { ledger, config }) =>
  !proof && stateOf(ledger, task.id).charged >= config.loops ? { rule: 'attempts', task: task.id } : undefined;

export const identicalCandidate: Limit = ({ task }, { ledger }) =>
  stateOf(ledger, task.id).repeated ? { rule: 'identical', task: task.id } : undefined;

export const redTwice: Limit = ({ task, proof }, { ledger }) =>
  !proof && stateOf(ledger, task.id).red.size >= 2 ? { rule: 'red-twice', task: task.id } : undefined;

export const sameFinding: Limit = ({ task, proof, findings }) => {
  const stubborn = proof ? undefined : findings.find(({ fixes }) => fixes >= 2);
  return stubborn && { rule: 'same-finding', task: task.id, detail: stubborn.title };
};

/** Each fix has fresh attempts, so whatever keeps asking for fixes needs a cap of its own. */
export const fixRounds: Limit = ({ task, proof, findings }, { ledger }) => {
  const endless = findings.find(
    ({ raiser, source }) => raiser !== task.id && (stateOf(ledger, raiser).failures.get(source) ?? 0) > FIX_ROUNDS,
  );
  return !proof && endless ? { rule: 'rounds', task: task.id, detail: endless.title } : undefined;
};

export const revisions: Limit = ({ task, proof, findings }, { ledger }) => {
  const gate = task.id === 'prd' || task.id === 'plan' ? task.id : 'ship';
  const isAsked = !proof && findings.some(({ raiser }) => raiser === 'person');
  return isAsked && ledger.revisionsSinceReset[gate] >= 5 ? { rule: 'revisions', task: task.id } : undefined;
};
