import { planProblems } from '../../guards/plan.ts';
import type { Plan } from '../../schema/contract.ts';
import type { Finding } from '../../schema/finding.ts';
import { LIMITS } from '../../schema/limits.ts';
import { parseAnswer } from '../../schema/parse/answer.ts';
import { isGreen } from '../../schema/result.ts';
import { identify } from '../graph/owners.ts';
import type { Task } from '../graph/task.ts';
import type { Job } from '../ledger/job.ts';
import { landedContracts, type Ledger, type OrderState } from '../ledger/ledger.ts';
import type { Delivery, Reading } from './delivery.ts';

export const addressedBy = (
  { answers }: OrderState,
  replies: { id: string; text: string }[] = [],
  otherwise?: string,
) => answers.map((id) => ({ id, reply: replies.find((reply) => reply.id === id)?.text ?? otherwise }));

/** A person edited the document while the agent worked on the older text. Theirs stands. */
const isOvertaken = (draft: Ledger['prd' | 'planDraft'], ticket: OrderState) => (draft?.seq ?? 0) > ticket.seq;

export function readPrd({ ledger }: Job, { ticket, result }: Delivery): Reading {
  const parsed = parseAnswer('prd', result.answer);
  if (!parsed.ok) return { facts: [], malformed: parsed.reasons };
  const { title, prd, replies } = parsed.value;
  if (Buffer.byteLength(prd) > LIMITS.prdBytes) {
    return { facts: [], malformed: [`The PRD is over the limit of ${LIMITS.prdBytes / 1024} KB.`] };
  }
  if (isOvertaken(ledger.prd, ticket)) return { facts: [] };
  const answers = addressedBy(ticket, replies);
  return { facts: [{ type: 'prd-drafted', author: 'agent', inputs: ticket.inputs, title, text: prd, answers }] };
}

export function readPlan({ ledger }: Job, { ticket, result }: Delivery, task: Task): Reading {
  const refuse = (reasons: string[]): Reading => {
    const findings = identify(ledger, task, reasons.map(refusal));
    const refused = JSON.stringify(result.answer).slice(0, LIMITS.contractBytes);
    return { facts: [{ type: 'returned', task: task.id, red: false, findings, refused }] };
  };

  const parsed = parseAnswer('plan', result.answer);
  if (!parsed.ok) {
    const isPlan = typeof result.answer === 'object' && result.answer !== null && 'sprints' in result.answer;
    return isPlan ? refuse(parsed.reasons) : { facts: [], malformed: parsed.reasons };
  }
  const { replies, ...proposed } = parsed.value;
  const plan = keepingLanded(ledger, proposed);
  const problems = planProblems(plan);
  if (problems.length > 0) return refuse(problems);
  if (isOvertaken(ledger.planDraft, ticket)) return { facts: [] };

  const isRed = !ledger.plan && !result.checks.every(isGreen);
  const draft = {
    author: 'agent' as const,
    inputs: ticket.inputs,
    defaulted: [],
    answers: addressedBy(ticket, replies),
  };
  return { facts: [{ type: 'plan-drafted', ...draft, plan: isRed ? repairingFirst(plan) : plan }] };
}

const refusal = (title: string): Finding => ({
  severity: 'high',
  cause: 'spec',
  title,
  detail: 'The plan was refused.',
});

/** A landing is permanent, so a new plan cannot forget a landed sprint. */
export function keepingLanded(ledger: Ledger, plan: Plan): Plan {
  const forgotten = landedContracts(ledger).filter((old) => !plan.sprints.some(({ sprint }) => sprint === old.sprint));
  return { ...plan, sprints: [...forgotten, ...plan.sprints].toSorted((a, b) => a.sprint - b.sprint) };
}

/** Nothing can pass on a red base, so every sprint waits for the first, which repairs it. */
function repairingFirst(plan: Plan): Plan {
  const [repair, ...roots] = plan.sprints.filter(({ needs }) => needs.length === 0);
  const sprints = plan.sprints.map((each) =>
    repair && roots.includes(each) ? { ...each, needs: [repair.sprint] } : each,
  );
  return { ...plan, sprints };
}
