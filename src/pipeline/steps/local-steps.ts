import { covers, isVisual, isVisualDeliverable } from '../../guards/paths.ts';
import type { NewFact } from '../../schema/fact.ts';
import type { Finding } from '../../schema/finding.ts';
import type { Candidate } from '../../schema/work.ts';
import { checkFindings } from '../conclude/checks.ts';
import { amends } from '../graph/contracts.ts';
import { identify, toProducers } from '../graph/owners.ts';
import type { Inspection, Task } from '../graph/task.ts';
import { documentKey } from '../ledger/document-key.ts';
import type { Job } from '../ledger/job.ts';
import { ownedBy, stateOf, waitsOf, type TaskState } from '../ledger/ledger.ts';
import { hold, wait } from '../ledger/waits.ts';
import type { LandingStep } from './landing.ts';
import type { Step } from './next.ts';
import type { RepoOperations } from './repo-operations.ts';

/** Carries out a step that needs no runner. */
export async function runLocalStep(job: Job, step: Step, operations: RepoOperations): Promise<NewFact[] | 'pending'> {
  const { ledger } = job;
  const { task } = step;
  switch (step.kind) {
    case 'join': {
      const { round, parts, candidate: before } = stateOf(ledger, task.id);
      if (!round) return [];
      const commits = parts.size > 0 ? [...parts.values()].map(({ commit }) => commit) : [round.commit];
      const candidate = await operations.join(job, task, round, commits);
      const fresh = candidate.conflicted.filter((file) => !before?.conflicted.includes(file));
      // A round that new inputs cut short is no attempt at them.
      const by = round.inputs === task.inputs ? 'agent' : 'git';
      return [propose(job, { ...task, inputs: round.inputs }, by, candidate, conflictFindings(fresh))];
    }
    case 'seed': {
      const candidate = await operations.seed(job, task);
      const conflicts = conflictFindings(task.producers.length > 0 ? candidate.conflicted : []);
      return [...excuse(task, conflicts), propose(job, task, 'git', candidate, conflicts)];
    }
    case 'refresh':
      return isUnrelated(job, task) ? [{ type: 'abandoned', task: task.id }] : rebase(job, task, operations);
    case 'decide': {
      const { id, question } = step.finding;
      if (!question || waitsOf(ledger, 'decision').some(({ finding }) => finding === id)) return [];
      return [wait(ledger, { kind: 'decision', task: task.id, finding: id, question })];
    }
    case 'land':
      return task.delivers === 'document'
        ? [...(task.onAdoption?.() ?? []), { type: 'adopted', task: task.id, inputs: task.inputs }]
        : [];
    case 'prove': {
      const { proof } = step;
      const isInspection = proof.kind === 'guards' || proof.kind === 'preship' || proof.kind === 'ci';
      return isInspection ? inspect(job, task, proof, operations) : [];
    }
    case 'produce':
      return [];
  }
}

async function inspect(
  job: Job,
  task: Task,
  proof: Inspection,
  operations: RepoOperations,
): Promise<NewFact[] | 'pending'> {
  const { ledger } = job;
  const state = stateOf(ledger, task.id);
  // It was sent back for this very code, and would only be sent back again.
  if (state.repeated) return hold(ledger, { rule: 'identical', task: task.id });

  const found = await operations.inspect(job, task, proof);
  if (found === 'pending') return found;
  if ('stuck' in found) return hold(ledger, { rule: 'ci', task: task.id, detail: found.stuck });
  const findings = identify(ledger, proof.kind === 'guards' ? ownFault(job, task) : task, found.findings);
  const evidence = {
    ...found,
    task: task.id,
    key: proof.key,
    verdict: findings.length > 0 ? ('NEEDS_WORK' as const) : ('PASS' as const),
    commit: task.subject?.commit ?? ledger.head.commit,
    attempt: state.attempts,
    findings,
  };
  return [{ type: 'proved', evidence }];
}

export async function runLandingStep(
  job: Job,
  step: Exclude<LandingStep, { kind: 'check' }>,
  operations: RepoOperations,
): Promise<NewFact[]> {
  const { head } = job.ledger;
  switch (step.kind) {
    case 'stack': {
      const { tasks, commit, code } = await operations.stack(job, step.tasks);
      const [first] = step.tasks;
      // Those that conflict only with others in this batch wait for the next.
      if (first && !tasks.includes(first)) return rebase(job, first, operations);
      const batch = tasks.map(({ id, subject }) => ({ task: id, candidate: subject?.commit ?? '' }));
      return [{ type: 'stacked', batch, onto: head.commit, ontoCode: head.code, commit, code }];
    }
    case 'split':
      return [{ type: 'split', tasks: step.tasks.map(({ id }) => id) }];
    case 'bounce':
      return rebase(job, step.task, operations, checkFindings(job, step.checks).map(afterMerging));
    case 'push': {
      // Records may have moved the head since the batch was checked. The code is the same.
      const { commit, code } = step.batch.onto === head.commit ? step.batch : await operations.stack(job, step.tasks);
      // A tag that was made meanwhile can change the version that the merge sets.
      if (code !== step.batch.code) return runLandingStep(job, { ...step, kind: 'stack' }, operations);
      const keepsApproval = step.tasks.every(({ id }) => isPlainMerge(stateOf(job.ledger, id).candidate)) || undefined;
      return [
        ...step.tasks.map(({ id, contract }): NewFact => ({ type: 'landed', task: id, contract })),
        { type: 'moved', by: 'landing', commit, code, keepsApproval },
      ];
    }
  }
}

const isPlainMerge = (work: TaskState['candidate']) => work?.merges && !work.touched && !work.setsVersion;

/** The plan gave a sprint's number to other work, for which the old candidate is no start. */
function isUnrelated({ ledger }: Job, { id, contract }: Task): boolean {
  const former = ledger.formerPlans.flatMap(({ sprints }) => sprints);
  const old = former.find((each) => documentKey(each) === stateOf(ledger, id).candidate?.inputs);
  return old !== undefined && contract !== undefined && !amends(contract, old);
}

async function rebase(job: Job, task: Task, operations: RepoOperations, findings: Finding[] = []): Promise<NewFact[]> {
  const subject = stateOf(job.ledger, task.id).candidate;
  if (!subject) return [];
  const asItWas = { ...task, subject, inputs: subject.inputs };
  const candidate = await operations.rebase(job, asItWas);
  const faults = [...conflictFindings(candidate.conflicted), ...findings];
  const isPassed = ownedBy(job.ledger, task.id).every(({ state }) => state === 'answered');
  return [...excuse(task, isPassed ? faults : []), propose(job, asItWas, 'git', candidate, faults)];
}

/** What newer work breaks is not the fault of this task's producers. */
const excuse = ({ id }: Task, faults: Finding[]): NewFact[] =>
  faults.length > 0 ? [{ type: 'excused', task: id }] : [];

const propose = (job: Job, task: Task, by: 'agent' | 'git', candidate: Candidate, findings: Finding[]): NewFact => ({
  type: 'proposed',
  task: task.id,
  inputs: task.inputs,
  by,
  candidate,
  findings: identify(job.ledger, ownFault(job, task), findings),
});

/** A machine knows no causes, so what it finds in a visual file goes to whoever builds those. */
function ownFault({ ledger }: Job, { id, producers, contract }: Task): Pick<Task, 'id' | 'ownerOf'> {
  const ownerOf = toProducers(ledger, id, producers);
  const visual = contract?.deliverables.filter(isVisualDeliverable) ?? [];
  const isUi = ({ file }: Finding) => file && (isVisual(file) || visual.some((each) => covers(each.file, file)));
  return {
    id,
    ownerOf: (finding) => ownerOf(finding.cause === 'code' && isUi(finding) ? { ...finding, cause: 'ui' } : finding),
  };
}

const conflictFindings = (files: string[]): Finding[] =>
  files.map((file) => ({
    severity: 'high',
    cause: 'code',
    title: 'Merge conflict',
    detail: 'Newer work is merged into your workspace. Resolve this file so that both sides keep their intent.',
    file,
  }));

const afterMerging = (finding: Finding): Finding => ({
  ...finding,
  detail: `This fails once the newer work, now in your workspace, is merged in.\n\n${finding.detail}`,
});
