import { expect, test } from 'vitest';
import { planOf, sprint, World } from '../simulation/world.ts';

const actors = ({ ledger }) => [...ledger.orders.values()].map(({ task, actor }) => `${task} ${actor}`);

test('a concept goes down the whole line', async () => {
  const world = new World();
  const job = world.start({
    plan: planOf(sprint(1), sprint(2, { needs: [1], files: ['src/app.js', 'site/index.html'] })),
  });
  expect(await world.ship(job)).toBe('shipped');
  expect(actors(job)).toMatchInlineSnapshot(`
    [
      "prd prd-writer",
      "prd architect",
      "plan planner",
      "sprint:1 builder",
      "sprint:1 evaluator",
      "sprint:2 builder",
      "sprint:2 ui-builder",
      "sprint:2 evaluator",
      "sprint:2 design-evaluator",
      "review:1 reviewer:quality",
      "review:1 reviewer:ux",
      "docs doc-writer",
      "docs design-evaluator",
    ]
  `);
  expect(job.ledger.waited.map((wait) => wait.gate)).toEqual(['prd', 'plan', 'ship']);
  expect([...job.effects.keys()]).toEqual(expect.arrayContaining(['pull', 'release', 'close', 'notify:shipped']));
});

test.each([
  ['plan', ['plan', 'ship'], 'shipped'],
  ['build', ['plan', 'ship'], 'shipped'],
  ['docs', ['ship'], 'shipped'],
  ['eval', [], 'evaluated'],
])('the %s route passes the gates %j', async (route, gates, end) => {
  const world = new World();
  const job = world.start({ route });
  expect(await world.ship(job)).toBe(end);
  expect(job.ledger.waited.map((wait) => wait.gate)).toEqual(gates);
});
