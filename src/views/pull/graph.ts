import { longestPaths } from '../sections/longest-paths.ts';
import { diagramLabel } from '../text/escape.ts';
import { SPRINT_ICONS, type SprintRow } from './sprints.ts';

const STYLES: Record<SprintRow['status'], string> = {
  landed: 'fill:#dafbe1,stroke:#1a7f37',
  running: 'fill:#ddf4ff,stroke:#0969da',
  held: 'fill:#ffebe9,stroke:#cf222e',
  waiting: 'fill:#f6f8fa,stroke:#8c959f',
};
/** A diagram shrinks to the width of the screen, so on a phone it must be tight, and have few titles side by side. */
const TIGHT =
  'config: { flowchart: { nodeSpacing: 8, rankSpacing: 24, padding: 6, minNodeWidth: 0, wrappingWidth: 120 } }';
const MOST_TITLED = { sprints: 8, columns: 3 };

export function sprintGraph(rows: SprintRow[]): string {
  if (rows.length < 2) return '';
  const { depth, breadth } = shapeOf(rows);
  const runsAcross = breadth > Math.max(depth, MOST_TITLED.columns);
  const isTitled = rows.length <= MOST_TITLED.sprints && (runsAcross ? depth : breadth) <= MOST_TITLED.columns;
  const node = ({ sprint, status, contract }: SprintRow) => {
    const label = isTitled ? ` ${sprint}<br>${diagramLabel(contract.title)}` : `<br>${sprint}`;
    return `s${sprint}("${SPRINT_ICONS[status]}${label}"):::${status}`;
  };
  return [
    '```mermaid',
    '---',
    TIGHT,
    '---',
    `flowchart ${runsAcross ? 'LR' : 'TD'}`,
    ...rows.map(node),
    ...rows.flatMap(({ sprint }) => directNeeds(rows, sprint).map((need) => `s${need} --> s${sprint}`)),
    ...Object.entries(STYLES).map(([status, style]) => `classDef ${status} ${style},color:#1f2328`),
    '```',
  ].join('\n');
}

/** The longest chain of sprints, and the most that stand at one step of it. */
function shapeOf(rows: SprintRow[]): { depth: number; breadth: number } {
  const steps = [
    ...longestPaths(
      rows.map(({ contract }) => contract),
      () => 1,
    ).values(),
  ];
  const abreast = steps.map((step) => steps.filter((other) => other === step).length);
  return { depth: Math.max(...steps), breadth: Math.max(...abreast) };
}

/** Without the arrows that other arrows imply. */
function directNeeds(rows: SprintRow[], sprint: number): number[] {
  const needsOf = (number: number) => rows.find((row) => row.sprint === number)?.contract.needs ?? [];
  const implied = new Set(needsOf(sprint).flatMap(needsOf));
  for (const need of implied) for (const further of needsOf(need)) implied.add(further);
  return [...new Set(needsOf(sprint))].filter((need) => !implied.has(need));
}
