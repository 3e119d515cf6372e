import type { Dated, Ledger } from '../../pipeline/ledger/ledger.ts';
import type { Evidence, PreshipRow } from '../../schema/evidence.ts';
import { text } from '../text/escape.ts';
import { table } from '../text/markdown.ts';

const ITEMS: Record<PreshipRow['name'], string> = {
  suite: 'Full suite',
  ci: 'Repository CI',
  findings: 'Blocking findings',
  design: 'Design review',
  deliverables: 'Deliverables',
  version: 'Version',
  changelog: 'Changelog',
  'test-count': 'README test count',
  secrets: 'Secrets',
  placeholders: 'Placeholders',
  parallel: 'Agents at once',
};

const ICONS: Record<PreshipRow['status'], string> = { pass: '✅', fail: '❌', 'not-applicable': '➖' };

export const isPreship = ({ proof }: Evidence) => proof === 'preship' || proof === 'ci';

/** CI is proved last and apart, so its evidence takes the other rows from the pre-ship before it. */
export function preshipRows({ history }: Ledger, evidence: Dated<Evidence>): PreshipRow[] {
  const before =
    evidence.proof === 'ci'
      ? history.findLast(({ proof, verdict, seq }) => proof === 'preship' && verdict === 'PASS' && seq < evidence.seq)
      : undefined;
  const rows = [...(before?.rows ?? []), ...(evidence.rows ?? [])];
  return Object.keys(ITEMS).flatMap((item) => rows.findLast(({ name }) => name === item) ?? []);
}

export const redItems = (rows: PreshipRow[]) =>
  rows.filter(({ status }) => status === 'fail').map(({ name }) => ITEMS[name]);

export const preshipTable = (rows: PreshipRow[]) =>
  table(
    ['Item', 'Result'],
    rows.map(({ name, status, detail }) => [
      `${ICONS[status]} ${ITEMS[name]}`,
      `${status === 'not-applicable' ? 'Does not apply. ' : ''}${text(detail)}`,
    ]),
  );
