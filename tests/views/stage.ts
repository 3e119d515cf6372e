import { progressOf } from '../../src/pipeline/steps/progress.ts';
import { records } from '../../src/views/branch/records.ts';
import type { ViewContext } from '../../src/views/context.ts';
import { finding, grades, judgement, planOf, question, sprint, World } from '../simulation/world.ts';

export const contextOf = (job): ViewContext => ({
  ...job,
  progress: progressOf(job),
  repoUrl: 'https://github.test/acme/tally',
});

const deliverable = (file: string, ...acceptance: string[]) =>
  ({ file, description: '', action: 'create', acceptance }) as const;

const PLAN = planOf(
  sprint(1, {
    title: 'Store habits on disk',
    deliverables: [
      deliverable('src/store.js', '`load()` returns an empty list when the file is missing', 'A save is atomic'),
    ],
  }),
  sprint(2, {
    title: 'Count streaks',
    needs: [1],
    changesTests: ['test/dates.test.js'],
    deliverables: [
      deliverable('src/streak.js', 'A missed day ends the streak', 'Days follow local time', 'Today may be unticked'),
    ],
  }),
  sprint(3, {
    title: 'A calendar page',
    needs: [1],
    deliverables: [deliverable('site/index.html', 'Shows twelve weeks', 'Fits a 375 px screen')],
  }),
  sprint(4, {
    title: 'The command line',
    complexity: 'simple',
    needs: [1, 2, 3],
    deliverables: [deliverable('bin/tally.js', '`tally done read` ticks today')],
  }),
);

const MIDNIGHT = finding({
  title: 'A streak breaks at midnight UTC',
  detail: '`dayOf` uses `toISOString`, so a habit ticked at 23:30 in New York counts for the next day.',
  file: 'src/streak.js',
  line: 14,
});

/** A four-sprint job. Sprint 2 is sent back `setbacks` times; with `asks`, sprint 3 needs a decision. */
export function habitTracker({ setbacks = 1, asks = false, config = {} } = {}) {
  const world = new World(config);
  const job = world.start({
    plan: PLAN,
    agent(call) {
      const { role, task, attempt } = call;
      const isBuilder = role.endsWith('builder');
      const effort = { costUsd: isBuilder ? 0.62 : 0.21, minutes: isBuilder ? 6 + (task.id.charCodeAt(7) % 4) : 2 };
      if (role === 'prd-writer') return { ...effort, answer: { title: 'A habit tracker', prd: '# A habit tracker' } };
      if (role === 'architect') {
        const gap = finding({
          severity: 'medium',
          cause: 'spec',
          title: 'Time zones',
          detail: 'Whose midnight counts?',
        });
        return { ...effort, answer: { summary: 'One gap.', findings: [gap] } };
      }
      if (role === 'evaluator' && task.id === 'sprint:2' && attempt <= setbacks) {
        const summary = 'Streaks are right in UTC and wrong elsewhere.';
        return { ...effort, ...judgement(call, { verdict: 'NEEDS_WORK', unmet: 1, summary, findings: [MIDNIGHT] }) };
      }
      if (role === 'ui-builder' && asks && attempt === 1) {
        return { ...effort, answer: { status: 'needs-input', summary: 'Stopped to ask.', question } };
      }
      if (role === 'design-evaluator') return { ...effort, ...judgement(call, { grades: grades(5, 4, 4, 4) }) };
      if (role === 'reviewer') {
        const note = finding({ severity: 'low', title: 'The date format is repeated', file: 'src/store.js', line: 8 });
        return { ...effort, ...judgement(call, { findings: [note] }) };
      }
      return effort;
    },
  });
  return { world, job };
}

/** Every record, as if none had been written yet. */
export const allRecords = (job) =>
  records({ ...job, ledger: { ...job.ledger, unrecorded: new Set(job.ledger.tasks.keys()) } });
