import { expect, test } from 'vitest';
import { isRed, planOf, sprint, World } from '../simulation/world.ts';
import { as, build, holds, ordersTo } from './scripts.ts';

const three = planOf(sprint(1), sprint(2), sprint(3));
const firstTry = (edits) =>
  as(
    'builder',
    ({ task, attempt }) =>
      attempt === 1 && { edits: { [`src/part-${task.contract.sprint}.js`]: 'fine', ...edits(task.contract.sprint) } },
  );
const tasksOf = (orders) => orders.map(({ task, reason }) => `${task} ${reason}`);

test('sprints that are ready together share one check', async () => {
  const { ledger } = await build({ plan: three });
  expect([...ledger.orders.values()].filter(({ task }) => task === 'landing')).toHaveLength(1);
});

test('sprints that pass alone and fail together never make the branch red', async () => {
  const { world, job } = await build({
    plan: three,
    agent: firstTry((n) => n < 3 && { [`src/part-${n}.js`]: 'CLASH' }),
  });
  const heads = job.unsaved.filter(({ type }) => type === 'moved');
  expect(heads.filter(({ commit }) => isRed(world.git.files(commit)))).toEqual([]);
  expect(tasksOf(ordersTo(job, 'builder').slice(3))).toEqual(['sprint:2 fix']);
  expect(world.waitingFor(job)).toBe('ship');
});

test('a conflict goes back to the later builder, whose resolution is judged', async () => {
  const { job } = await build({ plan: three, agent: firstTry((n) => n < 3 && { 'src/index.js': `sprint ${n}` }) });
  expect(tasksOf(ordersTo(job, 'builder').slice(3))).toEqual(['sprint:2 conflict']);
  expect(ordersTo(job, 'evaluator').at(-1).task).toBe('sprint:2');
});

test("a person's push during the build is kept", async () => {
  const world = new World({ gates: { plan: 'notify' } });
  const job = world.start({ route: 'build', plan: three });
  await world.pass();
  world.push(job, { 'src/mine.js': 'mine' });
  expect(await world.ship(job)).toBe('shipped');
  expect(Object.keys(world.git.files(job.ledger.head.commit)).filter((path) => /part|mine/.test(path))).toHaveLength(4);
});

test.each([
  ['cleanly, with no agent', 'src/other.js', []],
  ['by a builder, on a conflict', 'src/part-1.js', ['builder', 'evaluator']],
])('the default branch is merged in %s', async (_, file, roles) => {
  const world = new World();
  const job = world.start({ route: 'build' });
  await world.until(job, 'plan');
  world.pushToMain({ [file]: 'theirs' });
  const theirs = world.main;
  expect(await world.ship(job)).toBe('shipped');
  expect(world.git.contains(job.ledger.head.commit, theirs)).toBe(true);
  expect([...job.ledger.orders.values()].filter(({ task }) => task === 'sync').map(({ role }) => role)).toEqual(roles);
});

test('a busy default branch does not void an open ship gate', async () => {
  const { world, job } = await build();
  world.pushToMain({ 'src/other.js': 'theirs' });
  await world.settle();
  expect(job.ledger.waited.map(({ gate }) => gate)).toEqual(['plan', 'ship']);
});

test('CI that is stuck asks a person', async () => {
  const world = new World();
  world.inspector = (_job, _task, { kind }) => (kind === 'ci' ? { stuck: 'An hour pending' } : undefined);
  const job = world.start({ route: 'build' });
  await world.until(job);
  expect(holds(job)).toEqual(['ship ci']);
});

test('a sprint retires the commands of one that it needs, whatever their numbers', async () => {
  const { ledger } = await build({
    plan: planOf(sprint(1, { needs: [2], retires: [2, 'node verify-1.js'] }), sprint(2)),
  });
  const { checks } = ledger.history.find(({ task, proof }) => task === 'sprint:1' && proof === 'checks');
  expect(checks.map(({ run }) => run)).toEqual(['npm test', 'node verify-1.js']);
});
