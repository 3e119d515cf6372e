import { verdictLink } from '../comments/verdict-line.ts';
import { code, text } from '../escape.ts';
import { recordUrl, room } from '../links.ts';
import { blocks, dotted, fold, link, strong, tick, within } from '../markdown.ts';
import { recordPaths } from '../record-paths.ts';
import type { Scene } from '../scene.ts';
import { count } from '../units.ts';
import { SPRINT_ICONS, type SprintRow } from './sprints.ts';

/** What a fold and its last line add to a checklist. */
const FRAME_BYTES = 120;
/** A plan with more criteria than this folds them. */
const MOST_UNFOLDED = 15;

const sizeOf = ({ contract }: SprintRow) => contract.deliverables.flatMap(({ acceptance }) => acceptance).length;

export function checklists(scene: Scene, rows: SprintRow[], bytes: number): string {
  const isLong = rows.reduce((sum, row) => sum + sizeOf(row), 0) > MOST_UNFOLDED;
  const share = bytes / rows.length - FRAME_BYTES;
  return within(
    room(scene, bytes),
    rows.map((row) => checklist(scene, row, share, isLong)),
  );
}

function checklist(scene: Scene, row: SprintRow, bytes: number, isLong: boolean): string {
  const { sprint, status, attempts, contract, verdicts, met } = row;
  const file = recordUrl(scene, recordPaths.contract(scene.ledger.issue, sprint));
  const heading = `${SPRINT_ICONS[status]} ${strong(dotted(`Sprint ${sprint}`, text(contract.title, 80)))}<br>${dotted(
    status,
    status === 'waiting' && contract.needs.length && `needs ${contract.needs.join(', ')}`,
    attempts > 1 && `attempt ${attempts}`,
    ...verdicts.map((each) => verdictLink(scene, each)),
    link('contract', file),
  )}`;

  const items = contract.deliverables.flatMap(({ file: path, acceptance }, deliverable) =>
    acceptance.map((criterion, index) => {
      const item = `- ${tick(met.has(`${deliverable + 1}.${index + 1}`), text(criterion))}`;
      return index === 0 ? `\n${code(path)}\n${item}` : item;
    }),
  );
  const rest = link('the contract', file);
  const list = within({ bytes: bytes - Buffer.byteLength(heading + rest), rest }, items, '\n').trim();
  return blocks(
    heading,
    isLong ? fold(`${met.size} of ${count(sizeOf(row), 'criterion', 'criteria')} met`, list) : list,
  );
}
