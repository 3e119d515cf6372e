import { diagramLabel } from '../escape.ts';
import { SPRINT_ICONS, type SprintRow } from './sprints.ts';

const STYLES: Record<SprintRow['status'], string> = {
  landed: 'fill:#dafbe1,stroke:#1a7f37',
  running: 'fill:#ddf4ff,stroke:#0969da',
  held: 'fill:#ffebe9,stroke:#cf222e',
  waiting: 'fill:#f6f8fa,stroke:#8c959f',
};
/** Past this, titles would shrink to nothing on a phone. */
const MOST_TITLED = 8;

export function sprintGraph(rows: SprintRow[]): string {
  if (rows.length < 2) return '';
  const node = ({ sprint, status, contract }: SprintRow) => {
    const title = rows.length > MOST_TITLED ? '' : `<br>${diagramLabel(contract.title)}`;
    return `s${sprint}("${SPRINT_ICONS[status]} ${sprint}${title}"):::${status}`;
  };
  return [
    '```mermaid',
    'flowchart TD',
    ...rows.map(node),
    ...rows.flatMap(({ sprint }) => directNeeds(rows, sprint).map((need) => `s${need} --> s${sprint}`)),
    ...Object.entries(STYLES).map(([status, style]) => `classDef ${status} ${style},color:#1f2328`),
    '```',
  ].join('\n');
}

/** Without the arrows that other arrows imply. */
function directNeeds(rows: SprintRow[], sprint: number): number[] {
  const needsOf = (number: number) => rows.find((row) => row.sprint === number)?.contract.needs ?? [];
  const implied = new Set(needsOf(sprint).flatMap(needsOf));
  for (const need of implied) for (const further of needsOf(need)) implied.add(further);
  return [...new Set(needsOf(sprint))].filter((need) => !implied.has(need));
}
