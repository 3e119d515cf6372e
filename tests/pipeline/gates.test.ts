import { describe, expect, test } from 'vitest';
import { BOT, OWNER, planOf, READER, sprint, World, WRITER } from '../simulation/world.ts';
import { as, build, ordersTo } from './scripts.ts';

async function at(gate, config = {}, script = {}) {
  const world = new World(config);
  const job = world.start(script);
  await world.until(job, gate);
  return { world, job };
}

const whyNot = (facts) => facts.map((item) => item.notice?.why ?? item.type);

describe.each(['prd', 'plan', 'ship'])('the %s gate stays shut', (gate) => {
  test.each([
    ['a reader', { person: READER }, []],
    ['a bot', { person: BOT }, []],
    ['a writer who is no approver', { person: WRITER }, []],
    ['older content', { sawContent: false }, ['other-content']],
    ['a review from before it opened', { id: 0 }, ['too-early']],
    ['a time before it opened', { submittedAt: '2026-01-05T08:00:00Z' }, ['too-early']],
    ['changes requested beside it', { isContested: true }, ['changes-requested']],
  ])('for %s', async (_, approval, replies) => {
    const { world, job } = await at(gate, { gates: { approvers: ['@Owner'] } });
    expect(whyNot(world.approve(job, approval))).toEqual(replies);
    await world.settle();
    expect(world.waitingFor(job)).toBe(gate);
  });
});

test('a second approval of one gate does not open the next', async () => {
  const { world, job } = await at('prd');
  world.approve(job);
  await world.pass();
  expect(whyNot(world.approve(job, { person: WRITER }))).toEqual(['no-gate']);
  await world.settle();
  expect(world.waitingFor(job)).toBe('plan');
});

test('standing approvals are announced, and never cover the ship gate', async () => {
  const { job } = await at('ship', { gates: { prd: 'notify', plan: 'notify' } });
  expect(job.ledger.waited.map(({ gate }) => gate)).toEqual(['ship']);
  expect(job.ledger.notices.map(({ notice }) => notice.gate)).toEqual(['prd', 'plan']);
});

test('an edited contract reopens the plan gate, and only that sprint is built again', async () => {
  const { world, job } = await build({ plan: planOf(sprint(1), sprint(2)) });
  world.editPlan(job, planOf(sprint(1), sprint(2, { title: 'Something else' })));
  await world.settle();
  expect(world.waitingFor(job)).toBe('plan');
  expect(await world.ship(job)).toBe('shipped');
  expect(ordersTo(job, 'builder').map(({ task }) => task)).toEqual(['sprint:1', 'sprint:2', 'sprint:2']);
});

describe('at the ship gate', () => {
  test('a push voids the approval, is checked, and leaves the earlier gates alone', async () => {
    const { world, job } = await at('ship');
    world.approve(job);
    world.push(job, { 'src/mine.js': 'BUG' });
    await world.settle();
    expect(job.advanced.progress.approved).toBe(false);
    expect(ordersTo(job, 'builder').at(-1).task).toBe('fix:1');
    expect(job.ledger.waited.map(({ gate }) => gate)).toEqual(['prd', 'plan', 'ship', 'ship']);
  });

  test('each remark reaches its owner, and each thread gets a reply', async () => {
    const { world, job } = await at('ship');
    const before = job.ledger.orders.size;
    world.requestChanges(
      job,
      { text: 'Rename', file: 'src/part-1.js', thread: 1 },
      { text: 'Typo', file: 'README.md', thread: 2 },
    );
    expect(await world.until(job, 'ship')).toBe('ship');
    const roles = [...job.ledger.orders.values()].slice(before).map(({ role }) => role);
    expect(roles).toEqual(['builder', 'evaluator', 'doc-writer', 'design-evaluator']);
    expect([...job.effects.values()].flatMap(({ thread }) => thread ?? [])).toEqual([1, 2]);
  });

  test('a sign-off stays ticked until its paths change', async () => {
    const signoff = [{ paths: ['site'], by: ['reader'] }];
    const { world, job } = await at(
      'ship',
      { gates: { signoff } },
      { plan: planOf(sprint(1, { files: ['site/a.css'] })) },
    );
    const afterApproval = async (person) => {
      await world.settle();
      world.approve(job, { person });
      await world.settle();
      return world.waitingFor(job);
    };
    expect([await afterApproval(OWNER), await afterApproval(READER)]).toEqual(['ship', 'merge']);
    world.push(job, { 'src/other.js': 'fine' });
    expect(await afterApproval(OWNER)).toBe('merge');
    world.push(job, { 'site/a.css': 'other' });
    expect(await afterApproval(OWNER)).toBe('ship');
  });
});

describe('a merge', () => {
  test.each([
    ['by an approver at the ship gate', 'ship', () => OWNER, 'shipped'],
    ['while paused there', 'ship', (world, job) => world.command(job, { name: 'pause' }), 'shipped'],
    ['by someone else there', 'ship', () => WRITER, 'merged-without-passing'],
    ['just after a push', 'ship', (world, job) => world.push(job, { 'src/mine.js': 'new' }), 'merged-without-passing'],
    ['at the plan gate', 'plan', () => OWNER, 'merged-without-passing'],
  ])('%s', async (_, gate, prepare, how) => {
    const { world, job } = await at(gate, { gates: { approvers: ['owner'] } });
    world.merge(job, prepare(world, job));
    await world.settle();
    expect([job.ledger.end.how, job.effects.has('release')]).toEqual([how, how === 'shipped']);
  });
});

test('a request for changes while the first plan is being written goes to the planner', async () => {
  const world = new World();
  const job = world.start({ route: 'plan' });
  await world.pass();
  world.requestChanges(job, { text: 'Use two sprints.' });
  await world.until(job, 'ship');
  expect(ordersTo(job, 'planner').map(({ answers }) => answers.length)).toEqual([0, 1]);
  expect(ordersTo(job, 'builder').map(({ task }) => task)).toEqual(['sprint:1']);
});

test('a fix that made the plan change goes on from what the new plan landed', async () => {
  const amended = planOf(sprint(1, { title: 'Amended' }));
  const blocked = as(
    'builder',
    (_, nth) => nth === 2 && { answer: { status: 'blocked', summary: 'The contract says no.' } },
  );
  const { world, job, ledger } = await build({ agent: blocked });
  job.plan = amended;
  world.requestChanges(job, { text: 'Return a string.' });
  await world.until(job, 'ship');

  const [, asked, rebuilt, resumed, ...more] = ordersTo(job, 'builder');
  expect([asked.task, rebuilt.task, resumed.task, more]).toEqual(['fix:1', 'sprint:1', 'fix:1', []]);
  expect(resumed.from.baseCode).toBe(ledger.tasks.get('sprint:1').landings.at(-1).code);
});
