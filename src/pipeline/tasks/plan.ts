import type { NewFact } from '../../schema/fact.ts';
import { sprintId, type TaskId } from '../../schema/task.ts';
import { approval } from '../graph/proofs.ts';
import type { Task } from '../graph/task.ts';
import { documentKey } from '../ledger/document-key.ts';
import { headOf } from '../ledger/head.ts';
import type { Job } from '../ledger/job.ts';
import { ownedBy, type Ledger } from '../ledger/ledger.ts';

export const planInputs = (ledger: Ledger) => ledger.prd?.key ?? '';

export function planTask({ ledger, config }: Job, needs: TaskId[]): Task {
  const inputs = planInputs(ledger);
  const draft = ledger.planDraft?.inputs === inputs ? ledger.planDraft : undefined;
  const causedByAgent = ownedBy(ledger, 'plan').some(({ raiser }) => raiser !== 'person' && raiser !== 'plan');
  const autoApproved = config.gates.plan === 'notify' && !causedByAgent;
  return {
    id: 'plan',
    needs,
    owns: [],
    inputs,
    delivers: 'document',
    producers: ['planner'],
    subject: draft && { ...headOf(ledger), seq: draft.seq },
    proofs: [[approval(ledger, 'plan', draft?.seq, { autoApproved })]],
    ownerOf: () => ({ owner: { task: 'plan', role: 'planner' } }),
    onAdoption: () => superseded(ledger),
  };
}

/** The tasks that have begun, and whose orders the drafted plan changes. */
function superseded({ plan, planDraft, tasks }: Ledger): NewFact[] {
  if (!planDraft || documentKey(plan) === documentKey(planDraft.plan)) return [];
  const approved = new Set(plan?.sprints.map((contract) => documentKey(contract)));
  const changed = planDraft.plan.sprints.filter((contract) => !approved.has(documentKey(contract)));
  return [...changed.map(({ sprint }) => sprintId(sprint)), 'docs' as const]
    .filter((task) => tasks.get(task)?.attempts)
    .map((task) => ({ type: 'superseded', task }));
}
