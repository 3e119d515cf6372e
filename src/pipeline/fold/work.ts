import type { FactOf } from '../../schema/fact.ts';
import { keyOf } from '../../schema/hash.ts';
import { sprintId, TaskId } from '../../schema/task.ts';
import { ownedBy, raisedBy, type Ledger } from '../ledger/ledger.ts';
import { dismiss, markAddressed, markUnaddressed, raise, recheck } from './findings.ts';
import { countAttempt, dated, resetCounters, taskIn, type Folds } from './state.ts';

export const workFolds = {
  'prd-drafted'(ledger, fact) {
    ledger.prd = dated(ledger, { ...fact, key: keyOf(fact.text) });
    drafted(ledger, 'prd', fact);
  },
  'plan-drafted'(ledger, fact) {
    if (fact.author === 'person') {
      const before = new Set(ledger.planDraft?.plan.sprints.map((contract) => keyOf(contract)));
      const edited = fact.plan.sprints.filter((contract) => !before.has(keyOf(contract)));
      for (const { sprint } of edited) resetCounters(ledger, sprintId(sprint));
    }
    ledger.planDraft = dated(ledger, fact);
    drafted(ledger, 'plan', fact);
  },
  produced(ledger, fact) {
    const state = taskIn(ledger, fact.task);
    state.parts.set(fact.role, fact);
    state.products.push(fact);
    markAddressed(ledger, fact.answers);
  },
  returned(ledger, { task, red, findings, refused }) {
    const state = taskIn(ledger, task);
    state.refused = refused;
    countAttempt(state);
    if (red) state.red.add(state.attempts);
    raise(ledger, task, 'producer', findings);
  },
  proposed(ledger, { task, inputs, by, candidate, findings }) {
    const state = taskIn(ledger, task);
    if (by === 'agent') {
      countAttempt(state);
      if (state.candidate?.inputs !== inputs) state.seenCode.clear();
      state.repeated = state.seenCode.has(candidate.code);
      state.seenCode.add(candidate.code);
      // Nothing new was tried, so a retry goes back to the producer and not to the judge.
      if (state.repeated) for (const part of state.parts.values()) markUnaddressed(ledger, part.answers);
    }
    const touched = by === 'agent' || (state.candidate?.touched ?? false);
    state.candidate = dated(ledger, { ...candidate, inputs, touched });
    state.round = undefined;
    state.single = false;
    state.parts.clear();
    raise(ledger, task, 'merge', findings);
  },
  abandoned(ledger, { task }) {
    Object.assign(taskIn(ledger, task), {
      candidate: undefined,
      round: undefined,
      parts: new Map(),
      repeated: false,
      found: new Map(),
    });
    dismiss(ledger, task);
  },

  superseded(ledger, { task }) {
    resetCounters(ledger, task);
    taskIn(ledger, task).found.clear();
    for (const finding of ownedBy(ledger, task)) {
      // Markers are still in its files, and what a person has decided still holds.
      if (finding.raiser === task && finding.source !== 'merge' && !finding.decision) finding.state = 'closed';
    }
  },
  excused(ledger, { task }) {
    const raised = raisedBy(ledger, task).filter(({ fixes }) => fixes > 0);
    for (const id of [task, ...raised.flatMap(({ owner }) => owner?.task ?? [])]) resetCounters(ledger, id);
  },

  surveyed(ledger, fact) {
    ledger.survey = fact;
  },
  counted(ledger, { key, passed }) {
    ledger.testCounts.set(key, passed);
  },
  'ci-changed'(ledger) {
    ledger.ciChanges.push(ledger.seq);
  },
  withdrawn(ledger, { key }) {
    ledger.evidence.delete(key);
  },
  proved(ledger, fact) {
    const evidence = dated(ledger, fact.evidence);
    const { task, proof, verdict, attempt } = evidence;
    ledger.evidence.set(evidence.key, evidence);
    ledger.history.push(evidence);
    recheck(ledger, task, proof, evidence.findings);

    const state = taskIn(ledger, task);
    if (verdict === 'PASS') {
      if (proof === 'checks') state.red.clear();
      return;
    }
    state.failures.set(proof, (state.failures.get(proof) ?? 0) + 1);
    if (proof === 'checks' || proof === 'guards') state.red.add(attempt);
  },
} satisfies Partial<Folds>;

function drafted(ledger: Ledger, task: TaskId, { author, answers }: FactOf<'prd-drafted' | 'plan-drafted'>): void {
  const state = taskIn(ledger, task);
  state.round = undefined;
  state.refused = undefined;
  markAddressed(ledger, answers);
  if (author === 'agent') countAttempt(state);
  // What a person wrote is on the branch already, in their own formatting.
  if (author !== 'person') ledger.unrecorded.add(task);
  else for (const id of [task, 'plan' as const]) resetCounters(ledger, id);
}
