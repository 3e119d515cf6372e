import type { ChecksProof, Task } from '../graph/task.ts';
import { ownedBy, passed, stateOf, type Ledger } from '../ledger/ledger.ts';

/** The machine checks that a candidate's judges run first. */
export const judgesChecks = ({ proofs }: Task): ChecksProof | undefined =>
  proofs.flat().flatMap((proof) => (proof.kind === 'judge' && proof.checks) || [])[0];

/**
 * The checks to run again, with no agent, before anyone is paid or held for them.
 * That is once their producer has changed nothing, or a person has asked for a retry: either may mean a flake.
 */
export function checksToRepeat(ledger: Ledger, task: Task): ChecksProof | undefined {
  const { candidate, repeated, round, resetSeq = 0 } = stateOf(ledger, task.id);
  const checks = judgesChecks(task);
  const last = ledger.history.findLast((each) => each.task === task.id && each.proof === 'checks');
  if (!checks || !candidate || round || !last || last.verdict === 'PASS' || passed(ledger, checks.key))
    return undefined;

  const due = ownedBy(ledger, task.id).filter(({ state }) => state === 'due');
  const isOnlyRed = due.length > 0 && due.every(({ raiser, source }) => raiser === task.id && source === 'checks');
  // Guidance is meant for the producer, whatever the checks would say.
  const isGuided = ledger.advice.some((advice) => advice.seq > last.seq && (advice.task ?? task.id) === task.id);
  const isDoubted = repeated ? last.seq < candidate.seq : last.seq < resetSeq && !isGuided;
  return isOnlyRed && isDoubted ? checks : undefined;
}
