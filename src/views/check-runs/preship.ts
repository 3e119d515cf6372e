import { historyOf, type Dated, type Ledger } from '../../pipeline/ledger/ledger.ts';
import type { Evidence, PreshipRow } from '../../schema/evidence.ts';
import { text } from '../text/escape.ts';
import { table } from '../text/markdown.ts';

const ITEMS = {
  ci: 'Repository CI',

  deliverables: 'Deliverables',
  version: 'Version',
  changelog: 'Changelog',
  'test-count': 'README test count',
  secrets: 'Secrets',
  placeholders: 'Placeholders',
};

const ICONS: Record<PreshipRow['status'], string> = { pass: '✅', fail: '❌', 'not-applicable': '➖' };

export const isPreship = ({ proof }: Evidence) => proof === 'preship' || proof === 'ci';

/** CI is proved last and apart, so its evidence takes the other rows from the pre-ship before it. */
export function preshipRows(ledger: Ledger, evidence: Dated<Evidence>) {
  if (evidence.proof !== 'preship' && evidence.proof !== 'ci') return [];
  const before =
    evidence.proof === 'ci'
      ? historyOf(ledger, 'preship').findLast(({ verdict, seq }) => verdict === 'PASS' && seq < evidence.seq)
      : undefined;
  const rows = [...(before?.rows ?? []), ...(evidence.rows ?? [])];
  return Object.entries(ITEMS).flatMap(([item, title]) => {
    const row = rows.findLast(({ name }) => name === item);
    return row ? { ...row, title } : [];
  });
}

type Rows = ReturnType<typeof preshipRows>;

export const redItems = (rows: Rows) => rows.filter(({ status }) => status === 'fail').map(({ title }) => title);

export const preshipTable = (rows: Rows) =>
  table(
    ['Item', 'Result'],
    rows.map(({ title, status, detail }) => [
      `${ICONS[status]} ${title}`,
      `${status === 'not-applicable' ? 'Does not apply. ' : ''}${text(detail)}`,
    ]),
  );
