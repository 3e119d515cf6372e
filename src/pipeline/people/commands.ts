import { COMMANDS, type Command, type CommandThat } from '../../schema/command.ts';
import type { NewFact } from '../../schema/fact.ts';
import type { Refusal } from '../../schema/notice.ts';
import { sprintId } from '../../schema/task.ts';
import type { WaitOf } from '../../schema/wait.ts';
import type { Job } from '../ledger/job.ts';
import { routeOf, waitsOf, type Ledger } from '../ledger/ledger.ts';
import { hasReportedOffline, holdsFor, lift, wait } from '../ledger/waits.ts';
import { budgetOf, committedUsd } from '../stopping-rules/spend.ts';
import { revise, type Remark } from './feedback.ts';
import { isApprover, signOff, type Person } from './reviews.ts';
import { waive, type OtherCheck } from './waivers.ts';

/** Steers a job that has started, by adding facts. */
export function applyCommand(
  job: Job,
  command: CommandThat<'steers'>,
  person: Person,
  { threads = [], checks = [] }: { threads?: Remark[]; checks?: OtherCheck[] } = {},
): NewFact[] | Refusal {
  const { ledger, config } = job;
  const by = person.login;
  if (!ledger.start) return 'no-job';
  if (ledger.end) return 'finished';
  if (COMMANDS[command.name].by === 'approver' && !isApprover(config, person)) return 'not-approver';

  switch (command.name) {
    case 'revise': {
      const remarks = [...(command.text ? [{ text: command.text }] : []), ...threads];
      return remarks.length > 0 && ledger.prd && routeOf(ledger)?.hasBranch
        ? [revise(job, by, remarks)]
        : 'nothing-to-revise';
    }
    case 'replan': {
      if (!canReplan(ledger)) return 'no-plan';
      const held = waitsOf(ledger, 'hold').filter(({ task }) => task);
      const text = command.text || 'Plan the remaining work again.';
      return [...liftHolds(ledger, held), { type: 'reset', by }, revise(job, by, [{ text }], 'plan')];
    }
    case 'answer':
      return answer(ledger, by, command);
    case 'retry':
      return retry(ledger, by, command);
    case 'budget':
      return budget(job, by, command.dollars);
    case 'signoff': {
      const ticked = signOff(job, command.login);
      return ticked.length > 0 ? ticked : 'no-signoff';
    }
    case 'waive':
      return waive(job, by, command.check, checks);
    case 'pause':
      return waitsOf(ledger, 'pause').length > 0 ? [] : [wait(ledger, { kind: 'pause', by })];
    case 'resume':
      return waitsOf(ledger, 'pause').length > 0 ? lift(waitsOf(ledger, 'pause')) : 'not-paused';
    case 'cancel':
      return [{ type: 'ended', how: 'cancelled', cause: 'command' }];
  }
}

export const canReplan = (ledger: Ledger) => Boolean(ledger.planDraft && routeOf(ledger)?.hasBranch);

function answer(ledger: Ledger, by: string, { decision, text }: Command & { name: 'answer' }): NewFact[] | Refusal {
  const open = waitsOf(ledger, 'decision').filter(({ id }) => !decision || id === decision.toLowerCase());
  const [asked] = open;
  if (!asked) return 'no-decision';
  if (open.length > 1) return 'which-decision';
  const option = /^\d+$/.test(text) ? asked.question.options[Number(text) - 1] : undefined;
  const decided: NewFact = { type: 'decided', decision: asked.id, by, answer: option ?? text };
  return asked.task ? [decided, { type: 'excused', task: asked.task }] : [decided];
}

/** A fix can be held before it has begun, where `reset` does not reach its findings. */
const liftHolds = ({ tasks }: Ledger, holds: WaitOf<'hold'>[]): NewFact[] => [
  ...lift(holds),
  ...holds.flatMap(({ task }): NewFact[] => (task && !tasks.has(task) ? [{ type: 'excused', task }] : [])),
];

function retry(ledger: Ledger, by: string, { sprint, text }: Command & { name: 'retry' }): NewFact[] | Refusal {
  const task = sprint === undefined ? undefined : sprintId(sprint);
  const holds = waitsOf(ledger, 'hold').filter((held) => !task || held.task === task);
  const liftable = holds.filter(({ rule }) => rule !== 'stop' && rule !== 'config' && rule !== 'records');
  if (holds.length === 0) return task ? 'nothing-held' : requeue(ledger);
  if (liftable.length === 0) return holds[0]?.rule === 'stop' ? 'needs-budget' : 'needs-valid-file';
  const guided = new Set(liftable.map((held) => held.task));
  return [
    ...liftHolds(ledger, liftable),
    { type: 'reset', by, task, clearsAlarm: liftable.some(({ rule }) => rule === 'alarm') },
    ...(text ? [...guided].map((each): NewFact => ({ type: 'advised', by, text, task: each })) : []),
  ];
}

/** Withdraws the runs that no runner has taken, so that their orders are given again. */
function requeue(ledger: Ledger): NewFact[] | Refusal {
  const open = [...ledger.open.values()];
  const isWaiting = open.length > 0 && hasReportedOffline(ledger) && open.every((order) => !order.runningSince);
  return isWaiting ? open.map(({ id }) => ({ type: 'stopping', order: id })) : 'nothing-held';
}

function budget(job: Job, by: string, stop: number): NewFact[] | Refusal {
  const { ledger } = job;
  if (stop <= ledger.spentUsd || stop < committedUsd(job)) return 'budget-too-low';
  const old = budgetOf(job);
  const alarm = (old.alarm * stop) / old.stop;
  // Whoever sets a budget knows what has been spent: an alarm below that would only ring at once.
  const ahead = alarm > ledger.spentUsd ? alarm : stop;
  return [...lift(holdsFor(ledger, 'stop', 'alarm')), { type: 'budgeted', by, stop, alarm: ahead }];
}
