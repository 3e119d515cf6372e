import type { Contract, Criterion } from '../../schema/contract.ts';
import { keyOf } from '../../schema/hash.ts';
import type { Examiner, Gate, Role } from '../../schema/role.ts';
import { TaskId } from '../../schema/task.ts';
import type { Candidate } from '../../schema/work.ts';
import { documentKey } from '../ledger/document-key.ts';
import type { Job } from '../ledger/job.ts';
import { evidenceFor, ownedBy, stateOf, type Ledger } from '../ledger/ledger.ts';
import { checksOn } from './checks.ts';
import type { ApprovalProof, GuardsProof, JudgeProof, Proof, Subject } from './task.ts';

export const SERIOUS: JudgeProof['blocking'] = ['critical', 'high'];

export function candidateFor(ledger: Ledger, task: TaskId, inputs: string) {
  const { candidate } = stateOf(ledger, task);
  return candidate?.inputs === inputs ? candidate : undefined;
}

export interface Judge {
  role: Examiner;
  criteria: Criterion[];
  pages?: JudgeProof['pages'];
}

interface Standards {
  task: TaskId;
  judges: Judge[];
  contract?: Contract;
  guards?: Partial<Pick<GuardsProof, 'docsOnly' | 'pages'>>;
}

/** What any change by an agent must pass: the diff guards, then machine checks and its judges. */
export function candidateProofs(job: Job, subject: (Subject & Candidate) | undefined, standards: Standards): Proof[][] {
  if (!subject) return [];
  const { task, contract } = standards;
  const judges = subject.files.length === 0 ? withoutGrading(standards.judges) : standards.judges;
  const guards: GuardsProof = {
    kind: 'guards',
    name: 'guards',
    key: keyOf('guards', task, subject.code, subject.since, documentKey(contract), standards.guards),
    docsOnly: false,
    pages: [],
    ...standards.guards,
  };
  const editedTests = (evidenceFor(job.ledger, 'guards', guards.key)?.editedTests ?? []).map((file, index) => ({
    id: `T${index + 1}`,
    text: `The edit to ${file} follows from this change, and does not weaken what the test proves.`,
  }));
  const proofs = judges.map((judge, index) =>
    judgeProof(job, subject, standards, { ...judge, criteria: [...judge.criteria, ...(index ? [] : editedTests)] }),
  );
  return [[guards], proofs];
}

/** An empty diff has no design to grade, so the evaluator takes the criteria. */
function withoutGrading(judges: Judge[]): Judge[] {
  const criteria = new Map(judges.flatMap((judge) => judge.criteria).map((criterion) => [criterion.id, criterion]));
  return judges.length > 0 ? [{ role: 'evaluator', criteria: [...criteria.values()] }] : [];
}

export const judgeProof = (job: Job, subject: Subject, { task, contract }: Standards, judge: Judge): JudgeProof => ({
  kind: 'judge',
  name: judge.role,
  key: keyOf(judge.role, task, subject.code, documentKey(contract), judge.criteria),
  checks: checksOn(job, subject.code, subject.after, contract ? [contract] : []),
  blocking: SERIOUS,
  ...judge,
});

/** What others asked of a task, as criteria for its judge. */
export const askedOf = (ledger: Ledger, task: TaskId, role?: Role): Criterion[] =>
  ownedBy(ledger, task)
    .filter(({ raiser, owner }) => raiser !== task && (!role || owner?.role === role))
    .map(({ id, title, detail, file, by, decision }) => ({
      id,
      text: [
        by ? 'This request is carried out, unless it only asks a question:' : 'This is resolved:',
        file ? `${title} (${file}).` : `${title}.`,
        detail,
        decision ? `Decided: ${decision}` : '',
      ]
        .join(' ')
        .trim(),
    }));

/** A request for changes makes a new key, so an earlier approval never outlives it. */
export const approval = (
  ledger: Ledger,
  gate: Gate,
  content: unknown,
  rest?: Partial<ApprovalProof>,
): ApprovalProof => ({
  kind: 'approval',
  name: 'approval',
  key: keyOf('approval', gate, content, ledger.revisions[gate]),
  gate,
  autoApproved: false,
  signoffs: [],
  ...rest,
});
