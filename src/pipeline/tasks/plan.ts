import type { News } from '../../schema/fact.ts';
import { documentKey } from '../document-key.ts';
import { headOf } from '../head.ts';
import type { Job } from '../job.ts';
import { ownedBy, type Ledger } from '../ledger.ts';
import { sprintId, type Task } from '../task.ts';
import { approval } from './proofs.ts';

export const planInputs = (ledger: Ledger) => ledger.prd?.key ?? '';

export function planTask({ ledger, config }: Job, needs: string[]): Task {
  const inputs = planInputs(ledger);
  const draft = ledger.draft?.inputs === inputs ? ledger.draft : undefined;
  const causedByAgent = ownedBy(ledger, 'plan').some(({ raiser }) => raiser !== 'person' && raiser !== 'plan');
  const standing = config.gates.plan === 'notify' && !causedByAgent;
  return {
    id: 'plan',
    needs: ['prd', ...needs],
    owns: [],
    inputs,
    delivers: 'document',
    producers: ['planner'],
    subject: draft && { ...headOf(ledger), seq: draft.seq },
    proofs: [[approval(ledger, 'plan', draft?.seq, { standing })]],
    route: () => ({ owner: { task: 'plan', role: 'planner' } }),
  };
}

/** The tasks that have begun, and whose orders the drafted plan changes. */
export function superseded({ plan, draft, tasks }: Ledger): News[] {
  if (!draft || documentKey(plan) === documentKey(draft.plan)) return [];
  const approved = new Set(plan?.sprints.map((contract) => documentKey(contract)));
  const changed = draft.plan.sprints.filter((contract) => !approved.has(documentKey(contract)));
  return [...changed.map(({ sprint }) => sprintId(sprint)), 'docs']
    .filter((task) => tasks.get(task)?.attempts)
    .map((task) => ({ type: 'superseded', task }));
}
