import { describe, expect, test } from 'vitest';
import { finding, judgement, planOf, sprint, World } from '../simulation/world.ts';
import { as, build, holds, ordersTo } from './scripts.ts';

const always = (role, act) => as(role, () => act);
const finds = (title) =>
  as('evaluator', (call, nth) => judgement(call, { findings: [finding({ title: title(nth) })] }));
const both = (first, second) => (call) => first(call) ?? second(call);
const retry = { name: 'retry', text: '' } as const;
const secrets = [{ file: '.env', line: 1, rule: 'aws' }];
const failure = (ending) => ({ ending, answer: undefined });

describe.each([
  ['sprint:1 attempts', 3, () => finds((nth) => `Fault ${nth}`)],
  ['sprint:1 same-finding', 3, () => finds(() => 'One fault')],
  ['sprint:1 identical', 2, () => both(finds(String), always('builder', { edits: { 'src/part-1.js': 'same' } }))],
  ['sprint:1 red-twice', 2, () => as('builder', (_, nth) => ({ edits: { 'src/part-1.js': `BUG ${nth}` } }))],
  ['sprint:1 red-twice', 2, () => always('builder', { secrets })],
  ['sprint:1 malformed', 2, () => always('builder', { answer: 'Done!' })],
  ['sprint:1 malformed', 2, () => always('builder', failure('oversized'))],
  ['sprint:1 lost', 3, () => always('builder', failure('lost'))],
  ['sprint:1 timeout', 2, () => always('builder', failure('timeout'))],
  ['sprint:1 attempts', 3, () => always('builder', failure('allowance'))],
  ['sprint:1 allowance', 1, () => always('evaluator', failure('allowance'))],
  ['sprint:1 unequipped', 1, () => always('builder', failure('unequipped'))],
  ['sprint:1 refused', 1, () => always('builder', failure('refused'))],
  ['credential', 1, () => always('builder', failure('credential'))],
  ['clock', 1, () => always('builder', { minutes: 120 })],
])('%s', (hold, builds, agent) => {
  test(`holds after ${builds} builds, and a retry ships`, async () => {
    const { world, job } = await build({ agent: agent() });
    expect([holds(job), ordersTo(job, 'builder').length]).toEqual([[hold], builds]);
    expect(world.waitingFor(job)).toBe('hold');

    job.agent = undefined;
    world.command(job, retry);
    expect(await world.ship(job)).toBe('shipped');
  });
});

test('after an identical candidate, a retry goes to the builder', async () => {
  const agent = both(finds(String), always('builder', { edits: { 'src/part-1.js': 'same' } }));
  const { world, job } = await build({ agent });
  world.command(job, retry);
  await world.pass();
  expect(world.running.map(({ request }) => [request.role, request.findings.length])).toEqual([['builder', 1]]);
});

test('a held sprint blocks only its dependants', async () => {
  const plan = planOf(sprint(1), sprint(2), sprint(3, { needs: [1] }));
  const { job } = await build({ plan, agent: as('builder', ({ task }) => task.id === 'sprint:1' && { answer: 0 }) });
  expect([...job.advanced.progress.done]).toEqual(['prd', 'plan', 'sprint:2']);
});

test('lost runs cost no attempt', async () => {
  const { job } = await build({ agent: as('builder', (_, nth) => nth < 3 && failure('lost')) }, { loops: 1 });
  expect(ordersTo(job, 'builder').map(({ attempt }) => attempt)).toEqual([1, 1, 1]);
  expect(holds(job)).toEqual([]);
});

test('a result that never arrived is replayed, and paid for once', async () => {
  const { job } = await build({ agent: as('builder', () => ({ isDropped: true, costUsd: 1.5 })) });
  expect(ordersTo(job, 'builder').map(({ closed }) => closed.costUsd)).toEqual([0, 1.5]);
});

test('a usage limit is a wait until its reset', async () => {
  const limited = { ...failure('usage-limit'), resetsAt: '2026-01-05T14:00:00.000Z' };
  const { job } = await build({ agent: as('builder', (_, nth) => nth === 1 && limited) }, { loops: 1 });
  expect(ordersTo(job, 'builder')[1]).toMatchObject({ at: limited.resetsAt, attempt: 1 });
});

test('an outage is a growing wait, and costs no attempt', async () => {
  const down = { ...failure('outage'), minutes: 0 };
  const { job } = await build({ agent: as('builder', (_, nth) => nth <= 4 && down) }, { loops: 1 });
  const waits = job.ledger.waited.filter(({ isOutage }) => isOutage);
  expect(waits.map(({ at, until }) => (Date.parse(until) - Date.parse(at)) / 60_000)).toEqual([1, 2, 4, 8]);
  expect([holds(job), ordersTo(job, 'builder').at(-1).attempt]).toEqual([[], 1]);
});

describe('escalation', () => {
  const roles = { builder: { escalate: 'opus' }, evaluator: { escalate: 'opus' } };
  const escalated = (job, role) => ordersTo(job, role).map(({ escalatedTo }) => escalatedTo === 'opus');

  test.each([
    ['attempts', 4, () => finds((nth) => `Fault ${nth}`), [false, false, false, true]],
    ['same-finding', 9, () => finds(() => 'One fault'), [false, false, true]],
    ['red-twice', 9, () => as('builder', (_, nth) => ({ edits: { 'src/part-1.js': `BUG ${nth}` } })), [false, true]],
    ['malformed', 9, () => always('builder', { answer: 'Done!' }), [false, true]],
    ['timeout', 9, () => always('builder', failure('timeout')), [false, true]],
    ['lost', 9, () => always('builder', failure('lost')), [false, false, false]],
  ])('before a hold for %s', async (rule, loops, agent, expected) => {
    const { job } = await build({ agent: agent() }, { roles, loops, budget: { alarm: 99, stop: 99 } });
    expect([holds(job), escalated(job, 'builder')]).toEqual([[`sprint:1 ${rule}`], expected]);
  });

  test("the last attempt's judge escalates too, and a retry starts on the usual models", async () => {
    const { world, job } = await build({ agent: finds((nth) => `Fault ${nth}`) }, { roles });
    job.agent = undefined;
    world.command(job, retry);
    await world.until(job, 'ship');
    for (const role of ['builder', 'evaluator']) expect(escalated(job, role)).toEqual([false, false, true, false]);
  });
});

test('a reset time in the past is no tight loop', async () => {
  const limited = { ...failure('usage-limit'), resetsAt: '2020-01-01T00:00:00.000Z', minutes: 0 };
  const { world } = await build({ agent: as('builder', (_, nth) => nth <= 15 && limited) });
  expect(world.minutes).toBeGreaterThan(120);
});

test('the fifth request for changes at one gate holds', async () => {
  const world = new World();
  const job = world.start();
  for (let revision = 1; revision <= 5; revision += 1) {
    expect(await world.until(job, 'prd')).toBe('prd');
    world.requestChanges(job, { text: 'Shorter' });
  }
  await world.settle();
  expect(holds(job)).toEqual(['prd revisions']);
});

test('a plan is returned with its reasons, within its attempts', async () => {
  const world = new World();
  const job = world.start({ route: 'plan', plan: planOf(sprint(1, { needs: [1] })) });
  await world.settle();
  expect(holds(job)).toEqual(['plan attempts']);
  expect([...job.ledger.findings.values()].map(({ title }) => title)).toEqual([expect.stringContaining('cycle')]);
});

describe('spend', () => {
  const plan = planOf(...[1, 2, 3, 4, 5, 6].map((number) => sprint(number)));
  const spendthrift = ({ ticket }) => ({ costUsd: ticket.allowanceUsd });

  test('the alarm rings once, and only a budget lifts the stop', async () => {
    const { world, job, ledger } = await build({ plan, agent: spendthrift });
    expect([holds(job), ledger.spentUsd]).toEqual([['alarm'], 15]);

    world.command(job, retry);
    await world.settle();
    expect([holds(job), ledger.spentUsd]).toEqual([['stop'], 25]);
    expect(world.command(job, retry)).toBe('needs-budget');

    world.command(job, { name: 'budget', dollars: 100 });
    expect(await world.ship(job)).toBe('shipped');
    expect(ordersTo(job, 'builder')).toHaveLength(6);
  });

  test('allowances shrink to what is unreserved', async () => {
    const { job } = await build({ plan, agent: spendthrift }, { budget: { stop: 7 } });
    expect([...job.ledger.orders.values()].map(({ allowanceUsd }) => allowanceUsd)).toEqual([5, 2]);
  });

  test('an unknown cost is charged as the allowance, and marked', async () => {
    const { job } = await build({ agent: always('builder', { costUsd: null }) });
    expect(ordersTo(job, 'builder')[0].closed).toMatchObject({ costUsd: 5, estimated: true });
  });

  test('work cut off by its allowance is where the next order starts', async () => {
    const cut = { ...failure('allowance'), edits: { 'src/half.js': 'half' } };
    const { world, ledger } = await build({ agent: as('builder', (_, nth) => nth === 1 && cut) });
    expect(world.git.files(ledger.head.commit)['src/half.js']).toBe('half');
  });
});
