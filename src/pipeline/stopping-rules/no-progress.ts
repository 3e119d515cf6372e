import { failingLines } from '../../schema/failing-lines.ts';
import { taskOf } from '../../schema/task.ts';
import type { HoldRule } from '../../schema/wait.ts';
import type { Job } from '../ledger/job.ts';
import { stateOf, type Ledger, type TrackedFinding } from '../ledger/ledger.ts';
import type { OrderRequest } from '../orders/request.ts';
import { FIX_ROUNDS } from '../tasks/review.ts';
import type { StoppingRule } from './rule.ts';

// Rules for work that is going nowhere.

const MOST_RED = 2;
const MOST_FIXES = 2;

/** If a machine check is behind the hold, it quotes the first that failed. */
function stuck(rule: HoldRule, { task, findings }: OrderRequest) {
  const red = findings.find(({ source }) => source === 'checks');
  return { rule, task: task.id, detail: red && `${red.title}\n${failingLines(red.detail)}`.trim() };
}

export const attempts: StoppingRule = (request, { ledger, config }) =>
  request.kind === 'produce' && stateOf(ledger, request.task.id).charged >= config.loops
    ? stuck('attempts', request)
    : undefined;

/** Machine checks alone cost nothing, so they may run on it again. */
export const identicalCandidate: StoppingRule = (request, { ledger }) =>
  request.role && stateOf(ledger, request.task.id).repeated ? stuck('identical', request) : undefined;

export const redTwice: StoppingRule = (request, { ledger }) =>
  request.kind === 'produce' && stateOf(ledger, request.task.id).red.size >= MOST_RED
    ? stuck('red-twice', request)
    : undefined;

export const sameFinding: StoppingRule = ({ kind, task, findings }) => {
  const stubborn = kind === 'produce' ? findings.find(({ fixes }) => fixes >= MOST_FIXES) : undefined;
  return stubborn && { rule: 'same-finding', task: task.id, detail: stubborn.title };
};

/** How often another task's proof has asked for fixes. */
const roundsBehind = ({ raiser, source }: TrackedFinding, { task }: OrderRequest, ledger: Ledger) =>
  raiser === task.id || raiser === 'person' ? 0 : (stateOf(ledger, raiser).failures.get(source) ?? 0);

/** Each fix has fresh attempts, so whatever keeps asking for fixes needs a cap of its own. */
export const fixRounds: StoppingRule = (request, { ledger }) => {
  const { kind, task, findings } = request;
  const endless = findings.find((finding) => roundsBehind(finding, request, ledger) > FIX_ROUNDS);
  return kind === 'produce' && endless ? { rule: 'rounds', task: task.id, detail: endless.title } : undefined;
};

export const revisions: StoppingRule = ({ kind, task, findings }, { ledger }) => {
  const { gate } = taskOf(task.id);
  const isAsked = kind === 'produce' && findings.some(({ raiser }) => raiser === 'person');
  return isAsked && ledger.revisionsSinceReset[gate] >= 5 ? { rule: 'revisions', task: task.id } : undefined;
};

/** One more setback of a kind would trip a rule above. By the time that a judge sees an attempt, it has been counted. */
export function isLastForProgress(request: OrderRequest, { ledger, config }: Job): boolean {
  const { charged, red } = stateOf(ledger, request.task.id);
  const uncounted = request.kind === 'produce' ? 1 : 0;
  const isLastFix = (finding: TrackedFinding) =>
    finding.fixes + uncounted >= MOST_FIXES || roundsBehind(finding, request, ledger) >= FIX_ROUNDS;
  return charged + uncounted >= config.loops || red.size + uncounted >= MOST_RED || request.findings.some(isLastFix);
}
