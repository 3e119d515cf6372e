import { fold } from '../../pipeline/fold/fold.ts';
import type { Fact, FactOf } from '../../schema/fact.ts';
import { taskOf, type Stage } from '../../schema/task.ts';
import { STAGES } from '../text/names.ts';
import { sum } from '../text/units.ts';
import { gateFigures, type GateFigures } from './gates.ts';
import { orderSpans, waitSpans, type OrderSpan, type WaitSpan } from './timeline.ts';

export interface JobFigures {
  issue: number;
  title: string;
  state: FactOf<'ended'>['how'] | 'open';
  spentUsd: number;
  runningSeconds: number;
  orders: OrderSpan[];
  waits: WaitSpan[];
}

export interface StageFigures {
  stage: Stage;
  orders: number;
  tasks: number;
  attempts: number;
  /** Runner time: orders that ran side by side each count. */
  seconds: number;
  spentUsd: number;
}

/** What `slipway report --json` prints. */
export interface Report {
  jobs: JobFigures[];
  stages: StageFigures[];
  holds: { rule: string; count: number }[];
  gates: GateFigures[];
}

export function reportOf(journals: { issue: number; facts: Fact[] }[]): Report {
  const jobs = journals.flatMap(({ issue, facts }) => jobFigures(issue, facts) ?? []);
  const rules = jobs.flatMap(({ waits }) => waits.filter(({ kind }) => kind === 'hold').map(({ about }) => about));
  const holds = [...new Set(rules)].map((rule) => ({ rule, count: rules.filter((each) => each === rule).length }));
  return {
    jobs,
    stages: STAGES.map((stage) => stageFigures(stage, jobs)).filter(({ orders }) => orders > 0),
    holds: holds.toSorted((a, b) => b.count - a.count),
    gates: gateFigures(journals.map(({ facts }) => facts)),
  };
}

function jobFigures(issue: number, facts: Fact[]): JobFigures | undefined {
  const ledger = fold(issue, facts);
  if (!ledger.start) return undefined;
  const orders = orderSpans(ledger);
  return {
    issue,
    title: ledger.prd?.title ?? ledger.start.title,
    state: ledger.end?.how ?? 'open',
    spentUsd: ledger.spentUsd,
    runningSeconds: Math.max(0, ...orders.map(({ offsetSeconds, seconds }) => offsetSeconds + seconds)),
    orders,
    waits: waitSpans(ledger, facts),
  };
}

function stageFigures(stage: Stage, jobs: JobFigures[]): StageFigures {
  const attempts = new Map<string, number>();
  const orders = jobs.flatMap(({ issue, orders: all }) => {
    const own = all.filter((order) => order.stage === stage && taskOf(order.task).runs !== 'apart');
    for (const { task, attempt } of own.filter((order) => taskOf(order.task).runs !== 'queue')) {
      attempts.set(`${issue} ${task}`, Math.max(attempt, attempts.get(`${issue} ${task}`) ?? 0));
    }
    return own;
  });
  return {
    stage,
    orders: orders.length,
    tasks: attempts.size,
    attempts: sum([...attempts.values()]),
    seconds: sum(orders.map(({ seconds }) => seconds)),
    spentUsd: Math.round(sum(orders.map(({ costUsd }) => costUsd)) * 1e6) / 1e6,
  };
}
