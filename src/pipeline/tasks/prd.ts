import { keyOf } from '../../schema/hash.ts';
import { approval, SERIOUS } from '../graph/proofs.ts';
import type { JudgeProof, Task } from '../graph/task.ts';
import { headOf } from '../ledger/head.ts';
import type { Job } from '../ledger/job.ts';
import { routeOf, stateOf, type Ledger } from '../ledger/ledger.ts';

export const prdInputs = (ledger: Ledger) => keyOf('prd', ledger.route);

/** On any route but `prd`, the issue's own text stands as the PRD and has no gate of its own. */
export function prdTask({ ledger, config }: Job): Task {
  const inputs = prdInputs(ledger);
  const draft = ledger.prd?.inputs === inputs ? ledger.prd : undefined;
  const gate = approval(ledger, 'prd', draft?.seq, { autoApproved: config.gates.prd === 'notify' });
  return {
    id: 'prd',
    needs: [],
    owns: [],
    inputs,
    delivers: 'document',
    producers: ['prd-writer'],
    subject: draft && { ...headOf(ledger), seq: draft.seq },
    proofs: routeOf(ledger)?.writesPrd ? [draft?.author === 'agent' ? [audit(ledger, inputs)] : [], [gate]] : [],
    ownerOf: () => ({ owner: { task: 'prd', role: 'prd-writer' } }),
  };
}

/** Blocking findings go back to the writer once. What the second audit finds is shown at the gate. */
function audit(ledger: Ledger, inputs: string): JudgeProof {
  const returned = stateOf(ledger, 'prd').failures.has('architect');
  const key = keyOf('architect', inputs);
  return { kind: 'judge', name: 'architect', key, role: 'architect', criteria: [], blocking: returned ? [] : SERIOUS };
}
