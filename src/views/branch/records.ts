import { stringify } from 'yaml';
import { sprintId, sprintOf } from '../../pipeline/graph/task.ts';
import type { Job } from '../../pipeline/ledger/job.ts';
import type { Dated } from '../../pipeline/ledger/ledger.ts';
import { handoffOf } from '../../pipeline/output/handoff.ts';
import type { Evidence } from '../../schema/evidence.ts';
import { checksOf, guardsOf, isMachine, judgementsOf, judgeOf } from '../sections/judgements.ts';
import { recordPaths } from './record-paths.ts';

/** A file's path and text. Null removes the file. */
type RecordFile = [path: string, text: string | null];

const yaml = (value: unknown) => stringify(value, { aliasDuplicateObjects: false });

/** The records that the PR branch does not have yet. */
export const records = (job: Job) =>
  new Map([...job.ledger.unrecorded].flatMap((task) => [...recordsOfTask(job, task)]));

function* recordsOfTask(job: Job, task: string): Generator<RecordFile> {
  const { issue, prd, planDraft } = job.ledger;
  if (task === 'prd' && prd) yield [recordPaths.prd(issue), `${prd.text}\n`];
  if (task === 'plan' && planDraft) {
    const { sprints, ...plan } = planDraft.plan;
    yield [recordPaths.plan(issue), yaml(plan)];
    for (const contract of sprints) yield [recordPaths.contract(issue, contract.sprint), yaml(contract)];
  }
  const sprint = sprintOf(task);
  if (sprint !== undefined) yield* sprintRecords(job, sprint);
}

function* sprintRecords(job: Job, sprint: number): Generator<RecordFile> {
  const { ledger } = job;
  const task = sprintId(sprint);
  for (const evidence of judgementsOf(ledger, task)) {
    const isDesign = judgeOf(ledger, evidence) === 'design-evaluator';
    yield [recordPaths.evaluation(ledger.issue, sprint, evidence.attempt, isDesign), yaml(evaluation(job, evidence))];
  }

  const handoff = handoffOf(job, sprint);
  if (!handoff) return;
  // A handoff from a hold on an earlier day would list work that has since been done.
  for (const wait of ledger.waited) {
    if (wait.task === task) yield [recordPaths.handoff(ledger.issue, sprint, wait.at.slice(0, 10)), null];
  }
  yield [recordPaths.handoff(ledger.issue, sprint, handoff.date), yaml(handoff)];
}

function evaluation({ ledger }: Job, evidence: Dated<Evidence>) {
  const { task, attempt, verdict, at, commit, summary, criteria, grades, score, findings, strengths, pages } = evidence;
  const guards = guardsOf(ledger, evidence);
  return {
    sprint: sprintOf(task),
    attempt,
    verdict,
    judge: isMachine(evidence) ? 'machine checks' : evidence.proof,
    timestamp: at,
    commit,
    summary,
    checks: checksOf(ledger, evidence).map(({ name, run, status, tests }) => ({ name, run, status, tests })),
    outside_contract: guards?.outside,
    edited_tests: guards?.editedTests,
    criteria,
    grades,
    score,
    pages,
    findings,
    strengths,
  };
}
