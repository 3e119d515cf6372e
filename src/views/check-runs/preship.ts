import { historyOf, type Dated, type Ledger } from '../../pipeline/ledger/ledger.ts';
import type { Evidence, PreshipRow } from '../../schema/evidence.ts';
import { text } from '../text/escape.ts';
import { spaced, stacked, table } from '../text/markdown.ts';

const ITEMS = {
  ci: 'Repository CI',

  deliverables: 'Deliverables',
  version: 'Version',
  changelog: 'Changelog',
  'test-count': 'README test count',
  secrets: 'Secrets',
  placeholders: 'Placeholders',
};

const MOST_SET_ASIDE = 10;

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

export const setAsideLines = ({ setAside = [] }: PreshipRow) =>
  setAside.map(
    ({ name, by }) => `${text(name, 100)}, ${by ? `waived by ${text(by)}` : 'ignored by `ship.ignoreChecks`'}`,
  );

function setAsideNote(row: PreshipRow) {
  const lines = setAsideLines(row);
  const rest = lines.length > MOST_SET_ASIDE && `(and ${lines.length - MOST_SET_ASIDE} more)`;
  return lines.length > 0 && spaced('**Set aside:**', lines.slice(0, MOST_SET_ASIDE).join('; '), rest);
}

export const preshipTable = (rows: Rows) =>
  table(
    ['Item', 'Result'],
    rows.map((row) => [
      `${ICONS[row.status]} ${row.title}`,
      stacked(spaced(row.status === 'not-applicable' && 'Does not apply.', text(row.detail)), setAsideNote(row)),
    ]),
  );
