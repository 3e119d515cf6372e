import { stageOf, stageOfTask, type Stage } from '../../pipeline/standing.ts';
import { isFastTrack } from '../../pipeline/tasks/review.ts';
import type { Route } from '../../schema/fact.ts';
import { strong } from '../markdown.ts';
import { capital, command, LINE, STAGE_NAMES } from '../names.ts';
import type { Scene } from '../scene.ts';

/** `otherwise` is on offer until a plan is approved. */
const ROUTES: Record<Route, { words: string; because?: string; otherwise?: string }> = {
  prd: {
    words: 'PRD first',
    because: 'the issue is a short concept',
    otherwise: `${command('plan')} plans from the issue as it is.`,
  },
  plan: {
    words: 'Straight to the plan',
    because: 'the issue reads as a spec',
    otherwise: `${command('prd')} writes a PRD first.`,
  },
  build: { words: 'From existing contracts', otherwise: `${command('replan')} sends them to the planner.` },
  docs: { words: 'Docs only' },
  eval: { words: 'Evaluation only' },
};

/** It is known only once every sprint has landed. */
export const tookFastTrack = ({ ledger, outlook }: Scene) => outlook.done.has('review:1') && isFastTrack(ledger);

export const FAST_TRACK = 'Fast track: the change is small and touches nothing sensitive, so code review was skipped.';

/** `PRD ✓ › Plan ✓ › **Build** › Review › Docs › Ship` */
export function stageTrail(scene: Scene): string {
  const { ledger, outlook } = scene;
  const current = stageOf(scene, outlook);
  const tasksOf = (stage: Stage) => outlook.tasks.filter(({ id }) => stageOfTask(id) === stage);
  const isOnLine = (stage: Stage) =>
    stage === 'prd'
      ? ledger.route === 'prd'
      : tasksOf(stage).length > 0 || (stage === 'build' && ledger.route !== 'docs');

  return LINE.filter(isOnLine)
    .map((stage) => {
      const name = capital(STAGE_NAMES[stage]);
      if (stage === current) return strong(name);
      if (stage === 'review' && tookFastTrack(scene)) return `~~${name}~~`;
      const isDone = tasksOf(stage).length > 0 && tasksOf(stage).every(({ id }) => outlook.done.has(id));
      return isDone ? `${name}&nbsp;✓` : name;
    })
    .join(' › ');
}

export function routeLine({ ledger }: Scene): string {
  const { start, route = 'prd', plan, end } = ledger;
  const { words, because, otherwise } = ROUTES[route];
  const reason = because && !start?.chosen && start?.route === route ? `, since ${because}` : '';
  return `${words}${reason}.${otherwise && !plan && !end ? ` ${otherwise}` : ''}`;
}
