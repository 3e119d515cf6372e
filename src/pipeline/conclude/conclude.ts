import type { NewFact } from '../../schema/fact.ts';
import { LIMITS } from '../../schema/limits.ts';
import { Producer, ROLES, writesFiles } from '../../schema/role.ts';
import { taskOf } from '../../schema/task.ts';
import { isProving, type ProofTicket } from '../../schema/work.ts';
import { graph } from '../graph/graph.ts';
import type { Task } from '../graph/task.ts';
import type { Job } from '../ledger/job.ts';
import { stateOf, waitsOf } from '../ledger/ledger.ts';
import { hold, wait } from '../ledger/waits.ts';
import { judgesChecks } from '../steps/recheck.ts';
import { failedOrdersOf, MOST_LOST_RUNS } from '../stopping-rules/failed-orders.ts';
import { releaseChecks } from '../tasks/merge-check.ts';
import { concludeChecks, surveyOf } from './checks.ts';
import type { Delivery, Reading } from './delivery.ts';
import { readDiagnoses } from './doctor.ts';
import { readPlan, readPrd } from './documents.ts';
import { readJudgement } from './judge.ts';
import { keepWork, readWork } from './work.ts';

const UNKNOWN_RESET_MS = 15 * 60_000;
const LONGEST_LEAST_WAIT_MS = 30 * 60_000;
/** A reset time in the past must not become a tight loop, so the least wait doubles each time. */
const LEAST_WAIT_MS = 1000;
export const LOST_PAUSE_MS = 60_000;

/** Closes an order: what it cost, and what its result proves or produces. */
export function conclude(job: Job, delivery: Delivery): NewFact[] {
  const { ticket, result, finishedAt, artifact } = delivery;
  const { facts, malformed } = read(job, delivery);
  const closed: NewFact = {
    type: 'closed',
    order: ticket.id,
    ending: malformed ? 'malformed' : result.ending,
    detail: malformed?.join('\n').slice(0, 4000) ?? result.detail,
    costUsd: Math.min(result.costUsd ?? ticket.allowanceUsd, LIMITS.costUsd),
    estimated: result.costUsd === null && ticket.allowanceUsd > 0,
    replays: delivery.order.resumes.find((id) => id === result.replays),
    repeats: result.repeats?.filter((id) => delivery.order.resumes.includes(id)),
    seconds: result.seconds,
    denials: result.denials.length > 0 ? result.denials.slice(0, 20) : undefined,
    finishedAt,
    artifact,
  };
  return [closed, ...surveyOf(delivery), ...facts];
}

const READERS: Record<
  (typeof ROLES)[Producer]['answer'],
  (job: Job, delivery: Delivery, task: Task, role: Producer) => Reading
> = { prd: readPrd, plan: readPlan, work: readWork };

function read(job: Job, delivery: Delivery): Reading {
  const { ticket, result } = delivery;
  if (ticket.actor === 'doctor') return { facts: readDiagnoses(job, { ...delivery, ticket }) };
  if (result.ending !== 'complete') return readFailure(job, delivery);
  // What fails on the base is for a person to see, and is nobody's finding.
  if (taskOf(ticket.task).about === 'base') return { facts: [] };

  const task = graph(job).find(({ id }) => id === ticket.task);
  if (isProving(ticket)) return readProof(job, { ...delivery, ticket }, task);
  return task ? READERS[ROLES[ticket.role].answer](job, delivery, task, ticket.role) : { facts: [] };
}

function readProof(job: Job, delivery: Delivery<ProofTicket>, task: Task | undefined): Reading {
  const { role, key } = delivery.ticket;
  if (task && !role && judgesChecks(task)?.key === key) {
    const { isGreen, facts } = concludeChecks(job, task, delivery);
    return { facts: [...facts, { type: 'rechecked', task: task.id, isGreen }] };
  }
  const proof = task?.proofs.flat().find((each) => each.key === key);
  // Findings about work that has since been replaced would only mislead its owner.
  const checks = concludeChecks(job, proof && task, delivery);
  if (!task || proof?.kind !== 'judge' || !checks.isGreen) return { facts: checks.facts };
  const judgement = readJudgement(job, task, proof, delivery);
  return { ...judgement, facts: [...checks.facts, ...judgement.facts] };
}

function readFailure({ ledger, now }: Job, delivery: Delivery): Reading {
  const { ticket, result, work, pauseMs = LOST_PAUSE_MS } = delivery;
  const { ending, detail, resetsAt } = result;
  const facts = work && !isProving(ticket) && writesFiles(ticket.role) ? [keepWork(ticket.role, delivery)] : [];
  const pause = (earlier: number) => {
    const until = new Date(now.getTime() + pauseMs * 4 ** earlier).toISOString();
    return earlier + 1 < MOST_LOST_RUNS ? [wait(ledger, { kind: 'backoff', task: ticket.task, until })] : [];
  };
  // A finished job has no holds, so whatever stops the check of its release is waited out.
  if (ledger.end) return { facts: ticket.seq > ledger.end.seq ? pause(releaseChecks(ledger).length - 1) : facts };

  if (ending === 'credential' || ending === 'environment') facts.push(...hold(ledger, { rule: ending, detail }));
  if (ending === 'unequipped' || ending === 'refused')
    facts.push(...hold(ledger, { rule: ending, task: ticket.task, detail }));
  if (ending === 'lost' && !ticket.stoppingSince)
    facts.push(...pause(failedOrdersOf(ledger, ticket.task, ticket.actor, 'lost').length));
  const isOutage = ending === 'outage' || undefined;
  if ((ending === 'usage-limit' || isOutage) && waitsOf(ledger, 'provider').length === 0) {
    const reset = resetsAt ? Date.parse(resetsAt) : now.getTime() + (isOutage ? 0 : UNKNOWN_RESET_MS);
    const earlier = stateOf(ledger, ticket.task).failedOrders.get(ticket.actor)?.length ?? 0;
    const least = Math.min((isOutage ? pauseMs : LEAST_WAIT_MS) * 2 ** earlier, LONGEST_LEAST_WAIT_MS);
    const until = new Date(Math.max(reset, now.getTime() + least)).toISOString();
    facts.push(wait(ledger, { kind: 'provider', until, isOutage }));
  }
  return { facts };
}
