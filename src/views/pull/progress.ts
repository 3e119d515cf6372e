import { isDocsOnly, routeOf } from '../../pipeline/ledger/ledger.ts';
import { stageOf } from '../../pipeline/output/status.ts';
import { isFastTrack } from '../../pipeline/tasks/review.ts';
import type { Route } from '../../schema/route.ts';
import { taskOf, type Stage } from '../../schema/task.ts';
import type { ViewContext } from '../context.ts';
import { strong } from '../text/markdown.ts';
import { capital, command, inWords, STAGES } from '../text/names.ts';

/** `otherwise` is on offer until a plan is approved. */
const WORDS: Record<Route, { words: string; because?: string; otherwise?: string }> = {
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
export const tookFastTrack = ({ ledger, progress }: ViewContext) =>
  progress.done.has('review:1') && isFastTrack(ledger);

export const FAST_TRACK = 'Fast track: the change is small and touches nothing sensitive, so code review was skipped.';

/** `PRD ✓ › Plan ✓ › **Build** › Review › Docs › Ship` */
export function stageTrail(context: ViewContext): string {
  const { ledger, progress } = context;
  const current = stageOf(context, progress);
  const tasksOf = (stage: Stage) => progress.tasks.filter(({ id }) => taskOf(id).stage === stage);
  const isOnLine = (stage: Stage) =>
    stage === 'prd'
      ? routeOf(ledger)?.writesPrd
      : tasksOf(stage).length > 0 || (stage === 'build' && !isDocsOnly(ledger));

  return STAGES.filter(isOnLine)
    .map((stage) => {
      const name = capital(inWords(stage));
      if (stage === current) return strong(name);
      if (stage === 'review' && tookFastTrack(context)) return `~~${name}~~`;
      const isDone = tasksOf(stage).length > 0 && tasksOf(stage).every(({ id }) => progress.done.has(id));
      return isDone ? `${name}&nbsp;✓` : name;
    })
    .join(' › ');
}

export function routeLine({ ledger }: ViewContext): string {
  const { start, route, plan, end } = ledger;
  if (!route) return '';
  const { words, because, otherwise } = WORDS[route];
  const reason = because && !start?.chosen && start?.route === route ? `, since ${because}` : '';
  return `${words}${reason}.${otherwise && !plan && !end ? ` ${otherwise}` : ''}`;
}
