import { summary } from '@actions/core';
import { escapeMarkup } from '../../schema/markup.ts';
import type { Result } from '../../schema/result.ts';
import type { Role } from '../../schema/role.ts';
import type { Scrubber } from './scrubber.ts';

/** A blank line would end the table's HTML, and the rest would be read as Markdown. */
const asCell = (text: string) => `<code>${escapeMarkup(text.replaceAll(/[\s\p{Cc}\p{Cf}]+/gu, ' '))}</code>`;

/** Puts a table of the result on the run's page. */
export async function writeSummary(result: Result, role: Role | undefined, scrubber: Scrubber) {
  const { order, ending, costUsd, replays, checks } = result;
  const cost = costUsd === null ? 'unknown' : `$${costUsd.toFixed(2)}`;
  const rows = await scrubber.value([
    ['Order', order],
    ['Role', role ?? 'none'],
    ['Ending', ending],
    ['Model cost', replays ? `${cost}, spent by order ${replays}` : cost],
    ...checks.map(({ name, status }) => [`Check: ${name}`, status]),
  ]);
  await summary.addTable(rows.map((row) => row.map(asCell))).write();
}
