import type { Contract, Criterion } from '../../schema/contract.ts';
import type { RaisedFinding } from '../../schema/evidence.ts';
import type { NewFact } from '../../schema/fact.ts';
import type { Finding } from '../../schema/finding.ts';
import type { Check } from '../../schema/order.ts';
import type { Examiner, Gate, JudgeName, Lens, Producer } from '../../schema/role.ts';
import type { TaskId } from '../../schema/task.ts';
import type { Work } from '../../schema/work.ts';

/** One node of a job's graph. Every task goes through the same loop: produce, prove, land. */
export interface Task {
  id: TaskId;
  needs: TaskId[];
  /** Files that no other task may work on at the same time. */
  owns: string[];
  /** Changes whenever the task has to be done again. */
  inputs: string;
  delivers: 'document' | 'code' | 'verdict';
  producers: Producer[];
  /** A commit that git merges in to make the first candidate, in place of a producer. */
  seed?: string;
  /** What the proofs are about. Absent until it has been produced for these inputs. */
  subject?: Subject;
  /** Groups in sequence; the proofs of one group run side by side. */
  proofs: Proof[][];
  /** Who must fix a finding that this task's proofs raise. No owner makes it a note. */
  ownerOf: (finding: Finding) => Pick<RaisedFinding, 'owner' | 'deferred'>;
  contract?: Contract;
  /** Its producer's work may change the page that the plan's PDF is printed from. */
  prints?: boolean;
  /** What follows from its document being adopted. */
  onAdoption?: () => NewFact[];
}

export const nobody: Task['ownerOf'] = () => ({});

type Optional = 'needs' | 'ownerOf' | 'seed' | 'subject' | 'contract';

/** A task that only examines. Unless it says who owns its findings, they are notes. */
export const verdictTask = (task: Pick<Task, 'id' | 'inputs' | 'proofs'> & Partial<Pick<Task, Optional>>): Task => ({
  needs: [],
  owns: [],
  delivers: 'verdict',
  producers: [],
  ownerOf: nobody,
  ...task,
});

export const idsOf = (tasks: Task[]) => tasks.map(({ id }) => id);

export interface Subject extends Work {
  code: string;
  /** The position of the fact that brought it. */
  seq: number;
}

/** Evidence is stored under the proof's `name`, and found by its `key`. */
interface PlainProof<Kind, Name = Kind> {
  kind: Kind;
  name: Name;
  key: string;
}

export interface ChecksProof extends PlainProof<'checks'> {
  checks: Check[];
}

export interface JudgeProof extends PlainProof<'judge', JudgeName> {
  role: Examiner;
  lens?: Lens;
  criteria: Criterion[];
  /** Run first, in the same order. Red skips the judge. */
  checks?: ChecksProof;
  /** Severities that keep it from passing. */
  blocking: Finding['severity'][];
  pages?: { urls: string[]; isNew: boolean };
}

export interface ApprovalProof extends PlainProof<'approval'> {
  gate: Gate;
  autoApproved: boolean;
  /** Keys of the sign-offs that the gate also waits for. */
  signoffs: string[];
}

export interface GuardsProof extends PlainProof<'guards'> {
  docsOnly: boolean;
  /** Files that must exist beyond the contract's deliverables. */
  pages: string[];
}

/** Proofs that need a runner. */
export type OrderedProof = ChecksProof | JudgeProof | PlainProof<'doctor'>;
/** Proofs that the App works out itself. */
export type Inspection = GuardsProof | PlainProof<'preship'> | PlainProof<'ci'>;
export type Proof = OrderedProof | Inspection | ApprovalProof;

export const needsRunner = (proof: Proof): proof is OrderedProof =>
  proof.kind === 'checks' || proof.kind === 'judge' || proof.kind === 'doctor';

/** The machine checks that a proof is, or runs first. */
export const checksIn = (proof: Proof | undefined) =>
  proof?.kind === 'judge' ? proof.checks : proof?.kind === 'checks' ? proof : undefined;
