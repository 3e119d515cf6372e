import type { NewFact } from '../../schema/fact.ts';
import type { Finding } from '../../schema/finding.ts';
import type { Check } from '../../schema/order.ts';
import { hasLostTests, isGreen, passedTests, type CheckResult } from '../../schema/result.ts';
import { ROLES } from '../../schema/role.ts';
import type { ProofTicket } from '../../schema/work.ts';
import { mustKeepTests, testCountKey, verifyName } from '../graph/checks.ts';
import { identify, toProducers } from '../graph/owners.ts';
import { nobody, type Task } from '../graph/task.ts';
import type { Job } from '../ledger/job.ts';
import { evidenceFor } from '../ledger/ledger.ts';
import { cannotStart } from './cannot-start.ts';
import type { Delivery } from './delivery.ts';

export function checkFindings({ config }: Job, results: CheckResult[], task?: Task): Finding[] {
  const failed = results.filter((result) => !isGreen(result));
  const ran = failed.filter(({ status }) => status !== 'not-run');
  return (ran.length > 0 ? ran : failed).map((result) => {
    const { kind, name, run, output } = result;
    const isUnstartable = task?.contract && name === verifyName(task.contract) && cannotStart(result, task.contract);
    const owner = kind === 'check' ? config.checks.find((check) => check.name === name)?.owner : undefined;
    return {
      severity: 'critical',
      cause: isUnstartable ? 'spec' : (owner ?? 'code'),
      title: `${name} ${isUnstartable ? 'cannot start' : 'fails'}: ${run}`,
      detail: output,
    };
  });
}

const countTests = (code: string, results: CheckResult[]): NewFact[] =>
  results.some(({ kind }) => kind === 'test')
    ? [{ type: 'counted', key: testCountKey(code, results), passed: passedTests(results) ?? null }]
    : [];

/** How the project stands without the job's work, if the order found out. A broken environment is looked at afresh. */
export function surveyOf({ ticket, result }: Delivery): NewFact[] {
  const hasPlanned = ticket.role && ROLES[ticket.role].prepare === 'checks' && result.ending === 'complete';
  const survey = hasPlanned
    ? { ...result.untouched, code: ticket.from.baseCode, checks: result.checks }
    : result.untouched;
  if (!survey || result.ending === 'environment') return [];
  return [{ type: 'surveyed', ...survey }, ...countTests(survey.code, survey.checks)];
}

/** The runner reports; what was ordered decides. A check that it left out did not pass. */
const asOrdered = (ordered: Check[], reported: CheckResult[]): CheckResult[] =>
  ordered.map((check) => {
    const result = reported.find(({ run }) => run === check.run);
    if (!result) return { ...check, status: 'not-run', output: 'The runner did not report this check.', seconds: 0 };
    return { ...result, ...check, output: result.status === 'passed' ? '' : result.output };
  });

/** A command that passes where it has failed before, on the same code, is flaky. */
const withFlakes = (results: CheckResult[], earlier: CheckResult[]): CheckResult[] =>
  results.map((result) => {
    const failure = earlier.find(({ run, status }) => run === result.run && status === 'failed');
    return failure && result.status === 'passed' ? { ...result, status: 'flaky', output: failure.output } : result;
  });

/** The evidence of the machine checks that ran at the start of an order. */
export function concludeChecks(job: Job, task: Task | undefined, { ticket, order, result }: Delivery<ProofTicket>) {
  const { ledger } = job;
  if (!ticket.checksKey) return { isGreen: true, facts: [] };

  const earlier = evidenceFor(ledger, 'checks', ticket.checksKey);
  const checks = withFlakes(asOrdered(order.checks, result.checks), earlier?.checks ?? []);
  const before =
    passedTests(result.baseline ?? []) ?? ledger.testCounts.get(testCountKey(ticket.from.baseCode, checks));
  const faults = checkFindings(job, checks, task);
  if (faults.length === 0 && task && mustKeepTests(task, ticket.from)) {
    faults.push(...fewerTests(before, checks));
  }
  const ownerOf = task?.delivers === 'code' ? toProducers(ledger, task.id, task.producers) : (task?.ownerOf ?? nobody);
  const findings = identify(ledger, { id: ticket.task, ownerOf }, faults);

  // Two judges check the same candidate side by side. If either saw red, it is red.
  if (earlier && earlier.verdict !== 'PASS' && earlier.task === ticket.task && earlier.seq > ticket.seq) {
    return { isGreen: false, facts: [] };
  }
  const facts: NewFact[] = [
    ...countTests(ticket.from.baseCode, result.baseline ?? []),
    ...(ticket.code ? countTests(ticket.code, checks) : []),
    {
      type: 'proved',
      evidence: {
        task: ticket.task,
        proof: 'checks',
        key: ticket.checksKey,
        verdict: faults.length > 0 ? 'NEEDS_WORK' : 'PASS',
        commit: ticket.from.commit,
        attempt: ticket.attempt,
        order: ticket.id,
        findings,
        checks,
      },
    },
  ];
  return { isGreen: faults.length === 0, facts };
}

function fewerTests(before: number | null | undefined, checks: CheckResult[]): Finding[] {
  if (!hasLostTests(before, checks)) return [];
  const after = passedTests(checks);
  const now = after === undefined ? 'the run now ends without a count' : `${after} pass now`;
  const detail = `${before} tests passed before this change and ${now}. Restore the ones that no longer run.`;
  return [{ severity: 'critical', cause: 'code', title: 'Fewer tests pass than before', detail }];
}
