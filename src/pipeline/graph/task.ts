import type { Contract, Criterion } from '../../schema/contract.ts';
import type { RaisedFinding } from '../../schema/evidence.ts';
import type { Finding } from '../../schema/finding.ts';
import type { Check } from '../../schema/order.ts';
import type { Gate, Lens, Role } from '../../schema/role.ts';
import type { Work } from '../../schema/work.ts';

/** One node of a job's graph. Every task goes through the same loop: produce, prove, land. */
export interface Task {
  id: string;
  needs: string[];
  /** Files that no other task may work on at the same time. */
  owns: string[];
  /** Changes whenever the task has to be done again. */
  inputs: string;
  delivers: 'document' | 'code' | 'verdict';
  producers: Role[];
  /** A commit that git merges in to make the first candidate, in place of a producer. */
  seed?: string;
  /** What the proofs are about. Absent until it has been produced for these inputs. */
  subject?: Subject;
  /** Groups in sequence; the proofs of one group run side by side. */
  proofs: Proof[][];
  /** Who must fix a finding that this task's proofs raise. No owner makes it a note. */
  ownerOf: (finding: Finding) => Pick<RaisedFinding, 'owner' | 'deferred'>;
  contract?: Contract;
}

export interface Subject extends Work {
  code: string;
  /** The position of the fact that brought it. */
  seq: number;
}

interface Keyed {
  name: string;
  key: string;
}

export interface ChecksProof extends Keyed {
  kind: 'checks';
  checks: Check[];
}

export interface JudgeProof extends Keyed {
  kind: 'judge';
  role: Role;
  lens?: Lens;
  criteria: Criterion[];
  /** Run first, in the same order. Red skips the judge. */
  checks?: ChecksProof;
  /** Severities that keep it from passing. */
  blocking: Finding['severity'][];
  pages?: { urls: string[]; isNew: boolean };
}

export interface ApprovalProof extends Keyed {
  kind: 'approval';
  gate: Gate;
  autoApproved: boolean;
  /** Keys of the sign-offs that the gate also waits for. */
  signoffs: string[];
}

export interface GuardsProof extends Keyed {
  kind: 'guards';
  docsOnly: boolean;
  /** Files that must exist beyond the contract's deliverables. */
  pages: string[];
}

export interface PlainProof<Kind> extends Keyed {
  kind: Kind;
}

/** Proofs that need a runner. */
export type OrderedProof = ChecksProof | JudgeProof | PlainProof<'doctor'>;
/** Proofs that the App works out itself. */
export type Inspection = GuardsProof | PlainProof<'preship'> | PlainProof<'ci'>;
export type Proof = OrderedProof | Inspection | ApprovalProof;

export const needsRunner = (proof: Proof): proof is OrderedProof =>
  proof.kind === 'checks' || proof.kind === 'judge' || proof.kind === 'doctor';

export const MERGE_CHECK = 'merge-check';

export const sprintId = (sprint: number) => `sprint:${sprint}`;
export const sprintOf = (task: string | undefined) => (task?.startsWith('sprint:') ? Number(task.slice(7)) : undefined);
