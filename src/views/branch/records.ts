import { stringify } from 'yaml';
import type { Job } from '../../pipeline/ledger/job.ts';
import type { Dated } from '../../pipeline/ledger/ledger.ts';
import { handoffOf } from '../../pipeline/output/handoff.ts';
import { asKind, type Evidence } from '../../schema/evidence.ts';
import { recordPaths } from '../../schema/names.ts';
import { Role, ROLES } from '../../schema/role.ts';
import { sprintId, sprintOf } from '../../schema/task.ts';
import { checksOf, guardsOf, isMachine, judgementsOf, judgeOf } from '../sections/judgements.ts';

/** A file's path and text. Null removes the file. */
type RecordFile = [path: string, text: string | null];

const yaml = (value: unknown) => stringify(value, { aliasDuplicateObjects: false });

/** The records that the PR branch does not have yet. */
export const records = (job: Job) => new Map(unwritten(job));

function* unwritten(job: Job): Generator<RecordFile> {
  const { issue, prd, planDraft, unrecorded } = job.ledger;
  if (prd && unrecorded.has('prd')) yield [recordPaths.prd(issue), `${prd.text}\n`];
  if (planDraft && unrecorded.has('plan')) {
    const { sprints, ...plan } = planDraft.plan;
    yield [recordPaths.plan(issue), yaml(plan)];
    for (const contract of sprints) yield [recordPaths.contract(issue, contract.sprint), yaml(contract)];
  }
  for (const sprint of [...unrecorded].flatMap((task) => sprintOf(task) ?? [])) yield* sprintRecords(job, sprint);
}

function* sprintRecords(job: Job, sprint: number): Generator<RecordFile> {
  const { ledger } = job;
  const task = sprintId(sprint);
  for (const evidence of judgementsOf(ledger, task)) {
    const judge = Role.safeParse(judgeOf(ledger, evidence)).data;
    const isDesign = judge !== undefined && ROLES[judge].concern === 'ui';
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
  const { task, attempt, verdict, at, commit, findings } = evidence;
  const { summary, criteria, grades, score, strengths, pages } = asKind(evidence, 'judge') ?? {};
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
