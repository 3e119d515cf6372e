import { expect, test } from 'vitest';
import { planOf, sprint, World } from '../simulation/world.ts';
import { build, ordersTo } from './scripts.ts';

const shaped = (...needs: number[][]) => planOf(...needs.map((each, index) => sprint(index + 1, { needs: each })));
const UNITS = { 'prd-writer': 1, planner: 1, builder: 6, evaluator: 2, 'doc-writer': 2, 'design-evaluator': 1 };

test.each([
  ['six independent sprints', shaped([], [], [], [], [], []), 21],
  ['a diamond', shaped([], [1], [1], [1], [2, 3, 4], [2, 3, 4]), 29],
  ['a chain of six', shaped([], [1], [2], [3], [4], [5]), 53],
])('%s: the ideal time, and no more', async (_, plan, units) => {
  const world = new World();
  await world.ship(world.start({ plan, agent: ({ role }) => ({ minutes: UNITS[role] ?? 0 }) }));
  expect(world.minutes).toBe(units);
});

test('the longest remaining path goes first', async () => {
  const { job } = await build({ plan: shaped([], [], [2], [3]) }, { parallel: 1 });
  expect(
    ordersTo(job, 'builder')
      .slice(0, 2)
      .map(({ task }) => task),
  ).toEqual(['sprint:2', 'sprint:3']);
});

test('a sprint does not wait for a whole wave', async () => {
  const agent = ({ task }) => ({ minutes: task.id === 'sprint:1' ? 30 : 1 });
  const { job } = await build({ plan: shaped([], [], [2]), agent });
  expect(job.unsaved.flatMap((fact) => (fact.type === 'landed' ? fact.task : []))).toEqual([
    'sprint:2',
    'sprint:3',
    'sprint:1',
    'docs',
  ]);
});

test('sprints that share a file take turns, and the second builds on the first', async () => {
  const plan = planOf(sprint(1, { files: ['src/a.js'] }), sprint(2, { files: ['src/a.js'] }), sprint(3));
  const { job } = await build({ plan });
  expect(ordersTo(job, 'builder').map(({ task, from }) => [task, from.after.includes(1)])).toEqual([
    ['sprint:1', false],
    ['sprint:3', false],
    ['sprint:2', true],
  ]);
});

test('a job runs three orders at most, however many slots there are', async () => {
  const world = new World({ runner: { slots: 9 } });
  const running = [];
  world.onPass = () => running.push(world.running.length);
  await world.until(world.start({ route: 'build', plan: shaped([], [], [], [], [], []) }), 'ship');
  expect(Math.max(...running)).toBe(3);
});

test.each([
  [4, [1, 2, 1, 2]],
  [1, [1, 2, 1, 2]],
])('jobs take turns with %i slots', async (slots, turns) => {
  const world = new World({ runner: { slots }, gates: { plan: 'notify' } });
  const served = [];
  const agent = ({ job }) => void served.push(job.ledger.issue);
  for (const _ of [1, 2]) world.start({ route: 'build', plan: shaped([], [], [], []), agent });
  await world.settle();
  expect(served.slice(0, 4)).toEqual(turns);
});
