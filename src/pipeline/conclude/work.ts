import type { WorkAnswer } from '../../schema/answers.ts';
import type { NewFact } from '../../schema/fact.ts';
import type { Finding } from '../../schema/finding.ts';
import { LIMITS } from '../../schema/limits.ts';
import { parseAnswer } from '../../schema/parse/answer.ts';
import { Producer } from '../../schema/role.ts';
import { identify } from '../graph/owners.ts';
import type { Task } from '../graph/task.ts';
import type { Job } from '../ledger/job.ts';
import type { Delivery, Reading } from './delivery.ts';
import { addressedBy } from './documents.ts';

/** Keeps whatever files an agent left, so that the next order starts from them. */
export function keepWork(
  role: Producer,
  { ticket, result, work }: Delivery,
  answer?: WorkAnswer,
  finished = false,
): NewFact {
  return {
    type: 'produced',
    task: ticket.task,
    role,
    inputs: ticket.inputs,
    commit: ticket.from.commit,
    ...work,
    regenerated: work && result.regenerated,
    finished,
    summary: answer?.summary ?? '',
    pending: answer?.pending?.slice(0, LIMITS.pendingItems) ?? [],
    commitMessage: answer?.commitMessage,
    pullSummary: answer?.pullSummary,
    answers: finished ? addressedBy(ticket, answer?.replies, answer?.summary) : [],
  };
}

export function readWork({ ledger }: Job, delivery: Delivery, task: Task, role: Producer): Reading {
  const { result } = delivery;
  const parsed = parseAnswer('work', result.answer);
  if (!parsed.ok) return { facts: [keepWork(role, delivery)], malformed: parsed.reasons };

  const answer = parsed.value;
  const red = result.secrets.length > 0;
  const obstacles = red ? result.secrets.map(credential) : obstaclesIn(answer);
  if (obstacles.length === 0) return { facts: [keepWork(role, delivery, answer, true)] };

  const ownerOf: Task['ownerOf'] = (finding) =>
    finding.cause === 'spec' ? task.ownerOf(finding) : { owner: { task: task.id, role } };
  const findings = identify(ledger, { id: task.id, ownerOf }, obstacles);
  return { facts: [keepWork(role, delivery, answer), { type: 'returned', task: task.id, red, findings }] };
}

function obstaclesIn({ status, summary, question }: WorkAnswer): Finding[] {
  if (status === 'ready') return [];
  if (status === 'blocked') {
    return [{ severity: 'high', cause: 'spec', title: 'The work cannot be done as planned', detail: summary }];
  }
  const asked = question ?? { text: summary, options: [], recommendation: '' };
  return [{ severity: 'high', cause: 'product', title: asked.text || 'A question', detail: summary, question: asked }];
}

const credential = ({ file, line, rule }: Delivery['result']['secrets'][number]): Finding => ({
  severity: 'critical',
  cause: 'code',
  title: 'An added line holds a credential',
  detail: `It matches ${rule}, so none of that attempt left the runner. Do the work again, reading it from the environment.`,
  file,
  line,
});
