import { sprintId, taskOf } from '../../schema/task.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { dismiss, settle } from './findings.ts';
import { dated, taskIn, type Folds } from './state.ts';

export const landingFolds = {
  adopted(ledger, { task, inputs }) {
    taskIn(ledger, task).landed = dated(ledger, { inputs });
    settle(ledger, task);
    if (taskOf(task).gate === 'plan') adoptPlan(ledger);
  },
  stacked(ledger, fact) {
    ledger.batch = dated(ledger, fact);
  },
  split(ledger, { tasks }) {
    ledger.batch = undefined;
    for (const task of tasks) taskIn(ledger, task).single = true;
  },
  landed(ledger, { task, contract }) {
    const state = taskIn(ledger, task);
    const { candidate } = state;
    if (!candidate) return;
    state.landed = dated(ledger, { inputs: candidate.inputs, contract });
    state.landings.push(candidate);
    state.candidate = undefined;
    state.seenCode.clear();
    ledger.batch = undefined;
    settle(ledger, task);
    if (contract) {
      ledger.delivered.push(contract);
      ledger.unrecorded.add(task);
    }
    if (!candidate.merges) return;
    ledger.base = candidate.merges;
    // Each merge of the default branch is new work, with its own attempts.
    state.charged = 0;
    if (ledger.drift?.commit === candidate.merges) ledger.drift = undefined;
    const isOvertaken = ledger.drift && (ledger.drift.urgent || candidate.touched);
    ledger.overtakenMerges = isOvertaken ? ledger.overtakenMerges + 1 : 0;
  },
  moved(ledger, { by, commit, code, at, restoresRecords = false, keepsApproval }) {
    if (code !== ledger.head.code && !keepsApproval) ledger.reviewedCode = code;
    const hasRecords = by === 'records' || restoresRecords || (by !== 'cleaning' && ledger.head.hasRecords);
    // A person's push can bring back commits that were marked.
    ledger.isMarked = by !== 'unmarking' && (ledger.isMarked || ledger.withheldFrom.length > 0);
    if (by === 'unmarking' && commit !== ledger.head.commit) ledger.ciChanges.push(ledger.seq);
    ledger.head = { commit, code, at, pushed: true, hasRecords };
    if (hasRecords) ledger.recorded = commit;
    if (by === 'person') ledger.lastPushSeq = ledger.seq;
    if (by === 'records') ledger.unrecorded.clear();
  },
  'ci-withheld'(ledger, { workflows }) {
    ledger.withheldFrom = workflows;
    ledger.isMarked ||= workflows.length > 0;
    // Its commits were written with or without a marker, and may now need the opposite.
    ledger.batch = undefined;
  },
  drifted(ledger, fact) {
    ledger.drift = fact;
  },
  'caught-up'(ledger, { commit }) {
    ledger.base = commit;
    ledger.drift = undefined;
    ledger.overtakenMerges = 0;
    // A person merged the default branch in, so Slipway's own merge is moot.
    ledger.tasks.delete('sync');
    dismiss(ledger, 'sync');
  },
} satisfies Partial<Folds>;

function adoptPlan(ledger: Ledger): void {
  const kept = new Set(ledger.planDraft?.plan.sprints.map(({ sprint }) => sprint));
  for (const { sprint } of ledger.plan?.sprints ?? []) if (!kept.has(sprint)) dismiss(ledger, sprintId(sprint));
  if (ledger.plan) ledger.formerPlans.push(ledger.plan);
  ledger.plan = ledger.planDraft?.plan;
}
