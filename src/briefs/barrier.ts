import type { JudgeProof } from '../pipeline/graph/task.ts';
import { evidenceFor, landedContracts, stateOf, type Ledger } from '../pipeline/ledger/ledger.ts';
import type { OrderRequest } from '../pipeline/orders/request.ts';
import type { Contract, Criterion } from '../schema/contract.ts';
import type { Finding } from '../schema/finding.ts';
import { RECORDS_ROOT } from '../schema/names.ts';
import { isProse } from '../schema/parse/file-kind.ts';
import { prdForJudges } from '../schema/parse/prd.ts';
import type { Lens } from '../schema/role.ts';
import { taskOf } from '../schema/task.ts';
import type { Background } from './background.ts';
import { withoutHistory } from './findings.ts';

/** All that a judge may know. Its brief is written from this and nothing else. */
export interface JudgeInputs {
  background: Background;
  /** Without its success metrics. */
  prd: string;
  /** The contract under judgement, or else those of the sprints that have landed. */
  contract?: Contract;
  landed: Contract[];
  work: 'sprint' | 'existing-code' | 'docs' | 'change' | 'whole-job';
  /** Changed files that the contract does not name. */
  outside: string[];
  /** What this same judge found the last time. */
  earlier: Finding[];
  criteria: Criterion[];
  lens?: Lens;
  blocking: JudgeProof['blocking'];
  pages?: JudgeProof['pages'];
}

/**
 * The information barrier. A judge sees what was asked for and what was made: never what its maker says about it
 * (summaries, pending work, replies, handoffs), the guidance its maker got, or the success metrics.
 */
export function judgeInputsFor(ledger: Ledger, request: OrderRequest, background: Background): JudgeInputs {
  const { task, proof, findings } = request;
  if (proof?.kind !== 'judge') throw new Error(`The ${request.actor} was given no verdict to reach.`);
  const prd = ledger.prd?.text ?? ledger.start?.text ?? '';
  const guards = task.proofs.flat().find(({ kind }) => kind === 'guards');
  return {
    background: {
      conventions: background.conventions.filter(({ path }) => !/pull_request_template/i.test(path)),
      unquoted: background.unquoted,

      sources: sourcesForJudges(background.sources, prd),
      decisions: decisionsForJudges(background.decisions, ledger),
    },
    prd: prdForJudges(prd),
    contract: task.contract,
    landed: task.contract ? [] : landedContracts(ledger),
    work: workOf(request),
    outside: (guards && evidenceFor(ledger, 'guards', guards.key)?.outside) ?? [],
    earlier: findings.filter(({ source }) => source !== 'producer').map(withoutHistory),
    criteria: proof.criteria,
    lens: proof.lens,
    blocking: proof.blocking,
    pages: proof.pages,
  };
}

/** An issue may name the PRD itself, another one, or an earlier job's handoff. */
const sourcesForJudges = (sources: Background['sources'], prd: string) =>
  sources
    .filter(({ path, text }) => !path.startsWith(`${RECORDS_ROOT}/`) && text?.trim() !== prd.trim())
    .map(({ path, text }) => ({ path, text: text && isProse(path) ? prdForJudges(text) : text }));

/** When a builder stops without wording a question, its summary stands in for one. */
function decisionsForJudges(decisions: Background['decisions'], ledger: Ledger): Background['decisions'] {
  const products = [...ledger.tasks.keys()].flatMap((task) => stateOf(ledger, task).products);
  const summaries = new Set<string | undefined>(products.map(({ summary }) => summary));
  return decisions.map((decision) => (summaries.has(decision.question) ? { answer: decision.answer } : decision));
}

function workOf({ task }: OrderRequest): JudgeInputs['work'] {
  if (task.delivers === 'verdict') return task.contract ? 'existing-code' : 'whole-job';
  if (task.contract) return 'sprint';
  return taskOf(task.id).about === 'docs' ? 'docs' : 'change';
}
