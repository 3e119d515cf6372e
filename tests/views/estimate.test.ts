import { expect, test } from 'vitest';
import { readRunFigures } from '../../src/app/observe/run-figures.ts';
import { activityOf } from '../../src/views/sections/activity.ts';
import { escalationOf } from '../../src/views/sections/escalation.ts';
import { budgetWarning, estimate } from '../../src/views/sections/estimate.ts';
import { contextOf, habitTracker } from './stage.ts';

async function atPlanGate(config = {}) {
  const { world, job } = habitTracker({ config });
  await world.until(job, 'plan');
  return job;
}

test.each([
  [{}, false],
  [{ alarm: 10 }, expect.stringContaining('may pass the $10 alarm')],
  [{ alarm: 5 }, expect.stringContaining('is likely to pass the $5 alarm')],
  [{ stop: 5 }, expect.stringContaining('is likely to pass the $5 stop')],
])('the warning for a budget of %j', async (budget, warning) => {
  expect(budgetWarning(await atPlanGate({ budget }))).toEqual(warning);
});

test('figures come from the latest intact jobs, and the estimate says so', async () => {
  const earlier = habitTracker();
  await earlier.world.ship(earlier.job);
  const read = [];
  const journal = {
    issues: async () => Array.from({ length: 500 }, (_, index) => index + 1),
    read: async (issue) => (
      read.push(issue),
      { facts: earlier.job.unsaved, integrity: issue > 498 ? 'intact' : 'forged' }
    ),
  };
  const figures = await readRunFigures({ journal });
  expect(read).toHaveLength(10);
  expect(figures.simple).toMatchObject({ usd: 0.62, runs: 2 });
  expect(figures.judge.usd).toBeCloseTo(0.21);

  const job = await atPlanGate();
  expect(estimate(job)).toMatch(/\$7 to \$12 .* from assumed figures$/);
  job.ledger.start.figures = figures;
  expect(estimate(job)).toMatch(/\$4 to \$8 .* from \d+ earlier runs in this repository$/);
  job.ledger.start.figures = { complex: { usd: 4, minutes: 30, runs: 1 } };
  expect(estimate(job)).toMatch(/from 1 earlier run in this repository, and assumed figures for the rest$/);
  expect(budgetWarning(job)).toContain('is likely to pass the $15 alarm');
});

test('an escalation is shown while it runs, and afterwards', async () => {
  const { world, job } = habitTracker({ config: { loops: 2, roles: { builder: { escalate: 'opus' } } } });
  const lines = new Set();
  world.onPass = () => activityOf(contextOf(job)).forEach((line) => lines.add(line));
  await world.until(job, 'ship');
  expect([...lines].filter((line) => line.includes('opus'))).toEqual([
    'sprint 2 · builder (fix) · attempt 2/2 · escalated to opus',
  ]);
  expect(['sprint:1', 'sprint:2'].map((task) => escalationOf(job.ledger, task))).toEqual([false, 'escalated to opus']);
});
