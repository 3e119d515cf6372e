import { escapeMarkup as html } from '../../schema/markup.ts';
import { duration } from '../text/units.ts';
import type { JobFigures, Report } from './figures.ts';
import { STYLE } from './style.ts';
import {
  jobHeading,
  jobTotals,
  suggestions,
  tables,
  timelineRows,
  totals,
  type Table,
  type TimelineRow,
} from './wording.ts';

/** One page that needs no script and no network, and is allowed neither. */
export function reportPage(report: Report): string {
  const jobs = report.jobs.toReversed().map((job, index) => timeline(job, index === 0));
  const summary = tables(report).map(table).join('\n');
  const timelines = `<h2>Timeline</h2>
<p class="faint">Bars show running time. Waits take no room on the axis, and ≈ marks an estimated cost.</p>
${jobs.join('\n')}`;
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Slipway report</title>
<style>${STYLE}</style>
<main>
<h1>Slipway report</h1>
<p class="faint">${html(totals(report))}</p>
${suggestions(report)
  .map((words) => `<p class="suggestion">${html(words)}</p>`)
  .join('\n')}
${(jobs.length > 1 ? [summary, timelines] : [timelines, summary]).join('\n')}
</main>
</html>
`;
}

function table({ title, head, rows }: Table): string {
  const row = (tag: string, cells: string[]) =>
    `<tr>${cells.map((cell) => `<${tag}>${html(cell)}</${tag}>`).join('')}</tr>`;
  return `<h2>${html(title)}</h2>\n<table>${row('th', head)}${rows.map((cells) => row('td', cells)).join('')}</table>`;
}

function timeline(job: JobFigures, isOpen: boolean): string {
  const ticks = [0, 0.5, 1].map((share) => `<span>${duration(job.runningSeconds * share)}</span>`);
  return `<details${isOpen ? ' open' : ''}>
<summary><strong>${html(jobHeading(job))}</strong><span class="faint">${html(jobTotals(job))}</span></summary>
<ol class="gantt">
<li class="axis faint" aria-hidden="true"><span>${ticks.join('')}</span></li>
${timelineRows(job)
  .map((row) => ganttRow(row, job.runningSeconds))
  .join('\n')}
</ol>
</details>`;
}

function ganttRow(row: TimelineRow, total: number): string {
  if (!row.order) return `<li class="wait">${html(row.label)}</li>`;
  const { order, label, outcome, isSetback, time, cost } = row;
  const share = (seconds: number) => `${((100 * seconds) / (total || 1)).toFixed(2)}%`;
  return [
    `<li class="order ${isSetback ? 'setback' : outcome === 'PASS' ? 'pass' : 'work'}">`,
    `<span>${html(label)} <b>${html(outcome)}</b></span>`,
    `<span class="track"><span class="bar" style="margin-left:${share(order.offsetSeconds)};width:${share(order.seconds)}"></span></span>`,
    `<span class="time">${time}</span><span class="cost">${cost}</span></li>`,
  ].join('');
}
