// The report's words, as plain text. The terminal and the page each lay them out.
import { plain } from '../text/escape.ts';
import { dotted } from '../text/markdown.ts';
import { GATES, inWords, taskName } from '../text/names.ts';
import { count, dollars, duration, sum } from '../text/units.ts';
import type { JobFigures, Report } from './figures.ts';
import type { OrderSpan, WaitSpan } from './timeline.ts';

export interface Table {
  title: string;
  head: string[];
  rows: string[][];
  /** How many columns, from the left, hold words. The rest hold numbers. */
  wordColumns: number;
}

export type TimelineRow =
  | { order: OrderSpan; label: string; outcome: string; isSetback: boolean; time: string; cost: string }
  | { order?: undefined; label: string };

export const jobHeading = ({ issue, title }: JobFigures) => `#${issue} ${plain(title, 100)}`;

export const jobTotals = (job: JobFigures) =>
  dotted(
    inWords(job.state),
    dollars(job.spentUsd),
    `${duration(job.runningSeconds)} running`,
    count(job.orders.length, 'order'),
  );

export const totals = ({ jobs }: Report) =>
  dotted(
    count(jobs.length, 'job'),
    `${jobs.filter(({ state }) => state === 'shipped').length} shipped`,
    dollars(sum(jobs.map(({ spentUsd }) => spentUsd))),
    `${duration(sum(jobs.map(({ runningSeconds }) => runningSeconds)))} running`,
  );

export const timelineRows = ({ orders, waits }: JobFigures): TimelineRow[] =>
  [...waits, ...orders]
    .toSorted((a, b) => a.startedAt.localeCompare(b.startedAt))
    .map((span) => ('kind' in span ? { label: waitLabel(span) } : orderRow(span)));

function orderRow(order: OrderSpan): TimelineRow {
  const { task, actor, attempt, outcome, seconds, costUsd, estimated } = order;
  return {
    order,
    label: plain(dotted(taskName(task), inWords(actor), attempt > 1 && `attempt ${attempt}`), 60),
    outcome: outcome === 'complete' ? '' : outcome,
    isSetback: !['complete', 'PASS', 'open'].includes(outcome),
    time: duration(seconds),
    cost: `${estimated ? '≈' : ''}${dollars(costUsd)}`,
  };
}

function waitLabel({ kind, about, seconds }: WaitSpan): string {
  const names = {
    gate: `${inWords(about)} gate`,
    hold: `held: ${about}`,
    decision: `decision ${about}`,
    pause: 'paused',
    provider: 'model usage limit',
    backoff: 'pause after a lost run',
  };
  return plain(dotted(names[kind], seconds === null ? 'still waiting' : `waited ${duration(seconds)}`));
}

export const suggestions = ({ gates }: Report) =>
  gates
    .filter(({ suggestsNotify }) => suggestsNotify)
    .map(
      ({ gate, unchangedInARow }) =>
        `The ${GATES[gate].name} was approved ${unchangedInARow} times in a row without a change. Setting gates.${gate} to notify in .github/slipway.yml would spare the wait.`,
    );

export const jobsTable = ({ jobs }: Report): Table => ({
  title: 'Jobs',
  head: ['Job', 'State', 'Orders', 'Time', 'Spend'],
  wordColumns: 2,
  rows: jobs.map((job) => [
    plain(jobHeading(job), 44),
    inWords(job.state),
    String(job.orders.length),
    duration(job.runningSeconds),
    dollars(job.spentUsd),
  ]),
});

export function tables({ stages, holds, gates }: Report): Table[] {
  const all: Table[] = [
    {
      title: 'Stages',
      head: ['Stage', 'Orders', 'Attempts per task', 'Runner time', 'Spend'],
      wordColumns: 1,
      rows: stages.map(({ stage, orders, tasks, attempts, seconds, spentUsd }) => [
        inWords(stage),
        String(orders),
        (attempts / Math.max(1, tasks)).toFixed(1),
        duration(seconds),
        dollars(spentUsd),
      ]),
    },
    {
      title: 'Holds',
      head: ['Cause', 'Holds'],
      wordColumns: 1,
      rows: holds.map((hold) => [hold.rule, String(hold.count)]),
    },
    {
      title: 'Gates',
      head: ['Gate', 'Reviews', 'Led to a change', 'Unchanged in a row'],
      wordColumns: 1,
      rows: gates
        .filter(({ reviews }) => reviews > 0)
        .map(({ gate, reviews, changed, unchangedInARow }) => [
          GATES[gate].name,
          String(reviews),
          `${changed} (${Math.round((100 * changed) / reviews)}%)`,
          String(unchangedInARow),
        ]),
    },
  ];
  return all.filter(({ rows }) => rows.length > 0);
}
