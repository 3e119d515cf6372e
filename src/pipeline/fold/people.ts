import { raise } from './findings.ts';
import { dated, resetCounters, taskIn, type Folds } from './state.ts';

export const peopleFolds = {
  heard(ledger, fact) {
    ledger.heard.set(fact.source, fact);
  },
  revised(ledger, { gate, findings }) {
    ledger.revisions[gate] += 1;
    ledger.revisionsSinceReset[gate] += 1;
    raise(ledger, 'person', 'person', findings);
    ledger.said.push(...findings.map(({ detail }) => ({ text: detail })));
    for (const { owner } of findings) if (owner) resetCounters(ledger, owner.task);
  },
  advised(ledger, fact) {
    ledger.advice.push(dated(ledger, fact));
    ledger.said.push({ text: fact.text });
  },
  decided(ledger, { decision, by, answer }) {
    const wait = ledger.waits.get(decision);
    if (wait?.kind !== 'decision') return;
    ledger.waits.delete(decision);
    ledger.decisions.push({ question: wait.question.text, answer, by });
    ledger.said.push({ text: answer, question: wait.question.text });
    const finding = ledger.findings.get(wait.finding);
    if (!finding?.owner) return;
    Object.assign(finding, { state: 'due', decision: answer });
    // The return to the agent is the person's doing, so it is free, and may rightly change nothing.
    const state = taskIn(ledger, finding.owner.task);
    state.charged = Math.max(0, state.charged - 1);
    state.seenCode.clear();
  },
  reset(ledger, { task, clearsAlarm }) {
    if (clearsAlarm) ledger.alarmCleared = true;
    for (const id of task ? [task] : ledger.tasks.keys()) {
      resetCounters(ledger, id);
      taskIn(ledger, id).resetSeq = ledger.seq;
    }
    if (task) return;
    ledger.clockFrom = ledger.seq;
    ledger.revisionsSinceReset = { prd: 0, plan: 0, ship: 0 };
  },
  budgeted(ledger, { stop, alarm }) {
    ledger.budget = { stop, alarm };
  },
  waived(ledger, fact) {
    ledger.waivers.push(fact);
    ledger.ciChanges.push(ledger.seq);
    for (const finding of ledger.findings.values()) if (fact.findings.includes(finding.id)) finding.state = 'closed';
  },
  'doctor-called'(ledger, fact) {
    ledger.doctor = dated(ledger, fact);
    resetCounters(ledger, 'doctor');
  },
} satisfies Partial<Folds>;
