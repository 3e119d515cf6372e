import { stateOf, type Ledger } from '../pipeline/ledger.ts';
import type { Task } from '../pipeline/task.ts';
import type { Ticket } from '../schema/work.ts';
import { inert } from './escape.ts';
import { blocks } from './markdown.ts';
import { actorName, capital, taskName } from './names.ts';

const SUBJECT = 72;

export function landingMessage(ledger: Ledger, task: Task): string {
  const latest = new Map(stateOf(ledger, task.id).products.map(({ role, summary }) => [role, summary]));
  // Each summary follows a label, so that none can be read as a trailer such as `Co-authored-by`.
  const summaries = [...latest].map(
    ([role, summary]) => summary && `From the ${actorName(role)}: ${inert(summary, 500)}`,
  );
  return blocks(inert(subjectOf(ledger, task), SUBJECT), ...summaries, `Part of #${ledger.issue}.`);
}

function subjectOf(ledger: Ledger, { id, contract }: Task): string {
  if (contract) return `Sprint ${contract.sprint}: ${contract.title}`;
  if (id === 'sync') return `Merge ${ledger.start?.baseBranch ?? 'the default branch'}`;
  if (id === 'docs') return 'Update the docs';
  const [first, ...others] = [...ledger.findings.values()].filter(({ owner }) => owner?.task === id);
  return first && others.length === 0 ? `Address: ${first.title}` : `Address ${others.length + 1} findings`;
}

export function recordsMessage({ issue, unrecorded }: Ledger): string {
  const names = [...unrecorded].map((task) => (task === 'prd' || task === 'plan' ? 'the ' : '') + taskName(task));
  return `Record ${names.join(', ')} for #${issue}`;
}

export const workMessage = ({ id, task, actor, attempt }: Ticket) =>
  `${capital(taskName(task))}, attempt ${attempt}: work of the ${actorName(actor)}\n\nOrder ${id}.`;
