import { criterionId } from '../../schema/contract.ts';
import { recordPaths } from '../../schema/names.ts';
import { sprintId } from '../../schema/task.ts';
import { verdictLink } from '../comments/verdict-line.ts';
import type { ViewContext } from '../context.ts';
import { escalationOf } from '../sections/escalation.ts';
import { codeSpan, text } from '../text/escape.ts';
import { recordUrl, room } from '../text/links.ts';
import { blocks, collapsed, dotted, link, strong, tick, within } from '../text/markdown.ts';
import { count } from '../text/units.ts';
import { SPRINT_ICONS, type SprintRow } from './sprints.ts';

/** What a fold and its last line add to a checklist. */
const FRAME_BYTES = 120;
/** A plan with more criteria than this folds them. */
const MOST_UNFOLDED = 15;

const sizeOf = ({ contract }: SprintRow) => contract.deliverables.flatMap(({ acceptance }) => acceptance).length;

export function checklists(context: ViewContext, rows: SprintRow[], bytes: number): string {
  const isLong = rows.reduce((sum, row) => sum + sizeOf(row), 0) > MOST_UNFOLDED;
  const share = bytes / rows.length - FRAME_BYTES;
  return within(
    room(context, bytes),
    rows.map((row) => checklist(context, row, share, isLong)),
  );
}

function checklist(context: ViewContext, row: SprintRow, bytes: number, isLong: boolean): string {
  const { sprint, status, attempts, contract, verdicts, met } = row;
  const file = recordUrl(context, recordPaths.contract(context.ledger.issue, sprint));
  const heading = `${SPRINT_ICONS[status]} ${strong(dotted(`Sprint ${sprint}`, text(contract.title, 80)))}<br>${dotted(
    status,
    status === 'waiting' && contract.needs.length && `needs ${contract.needs.join(', ')}`,
    attempts > 1 && `attempt ${attempts}`,
    escalationOf(context.ledger, sprintId(sprint)),
    ...verdicts.map((each) => verdictLink(context, each)),
    link('contract', file),
  )}`;

  const items = contract.deliverables.flatMap(({ file: path, acceptance }, deliverable) =>
    acceptance.map((criterion, index) => {
      const item = `- ${tick(met.has(criterionId(deliverable, index)), text(criterion))}`;
      return index === 0 ? `\n${codeSpan(path)}\n${item}` : item;
    }),
  );
  const rest = link('the contract', file);
  const list = within({ bytes: bytes - Buffer.byteLength(heading + rest), rest }, items, '\n').trim();
  return blocks(
    heading,
    isLong ? collapsed(`${met.size} of ${count(sizeOf(row), 'criterion', 'criteria')} met`, list) : list,
  );
}
