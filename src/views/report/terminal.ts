import { blocks } from '../text/markdown.ts';
import type { JobFigures, Report } from './figures.ts';
import type { OrderSpan } from './timeline.ts';
import { jobHeading, jobsTable, jobTotals, suggestions, tables, timelineRows, totals, type Table } from './wording.ts';

const CHART_COLUMNS = 18;

/** One job is shown as its timeline, several as a list. */
export function terminalReport(report: Report): string {
  const [only, ...others] = report.jobs;
  const opening = only && others.length === 0 ? [timeline(only)] : [totals(report), table(jobsTable(report))];
  return blocks(...opening, ...tables(report).map(table), ...suggestions(report));
}

const table = ({ head, rows, wordColumns }: Table) => aligned([head, ...rows], wordColumns);

function aligned(rows: string[][], wordColumns: number): string {
  const widths: number[] = [];
  for (const row of rows) row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, cell.length)));
  const pad = (cell: string, column: number) => cell[column < wordColumns ? 'padEnd' : 'padStart'](widths[column] ?? 0);
  return rows.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}

function timeline(job: JobFigures): string {
  const rows = timelineRows(job).map((row) =>
    row.order ? [row.label, bar(row.order, job.runningSeconds), row.outcome, row.time, row.cost] : [`◇ ${row.label}`],
  );
  return blocks(`${jobHeading(job)}\n${jobTotals(job)}`, aligned(rows, 3));
}

function bar({ offsetSeconds, seconds }: OrderSpan, total: number): string {
  const column = (at: number) => Math.round((CHART_COLUMNS * at) / (total || 1));
  const start = Math.min(CHART_COLUMNS - 1, column(offsetSeconds));
  const filled = '█'.repeat(Math.max(1, column(offsetSeconds + seconds) - start));
  return `${'·'.repeat(start)}${filled}`.padEnd(CHART_COLUMNS, '·');
}
