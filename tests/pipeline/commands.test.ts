import { describe, expect, test } from 'vitest';
import { sprintStatuses } from '../../src/pipeline/output/status.ts';
import { progressOf } from '../../src/pipeline/steps/progress.ts';
import { judgement, planOf, question, sprint, World, WRITER } from '../simulation/world.ts';
import { as, build, holds, ordersTo } from './scripts.ts';

const two = planOf(sprint(1), sprint(2));

test.each([
  [{ name: 'retry', text: '' }, 'nothing-held'],
  [{ name: 'resume' }, 'not-paused'],
  [{ name: 'answer', text: 'yes' }, 'no-decision'],
  [{ name: 'revise', text: '' }, 'nothing-to-revise'],
  [{ name: 'signoff', login: 'reader' }, 'no-signoff'],
  [{ name: 'budget', dollars: 0.1 }, 'budget-too-low'],
])('%j is refused with %s', async (command, refusal) => {
  const { world, job } = await build();
  expect(world.command(job, command)).toBe(refusal);
});

test('only an approver sets a budget, which moves the alarm in proportion', async () => {
  const { world, job, ledger } = await build({}, { gates: { approvers: ['owner'] } });
  expect(world.command(job, { name: 'budget', dollars: 50 }, WRITER)).toBe('not-approver');
  world.command(job, { name: 'budget', dollars: 50 });
  expect(ledger.budget).toEqual({ stop: 50, alarm: 30 });
});

test.each([
  ['pause', 'resume'],
  ['cancel', null],
])('%s keeps the result of a running order, orders nothing more, and can be resumed', async (name, wait) => {
  const world = new World();
  const job = world.start();
  await world.pass();
  world.command(job, { name });
  await world.settle();
  expect([job.ledger.orders.size, world.waitingFor(job)]).toEqual([1, wait]);

  world.command(job, { name: 'resume' });
  expect(await world.ship(job)).toBe('shipped');
  expect(ordersTo(job, 'prd-writer')).toHaveLength(1);
  expect(world.command(job, { name: 'resume' })).toBe('finished');
});

test('retry names one sprint, and carries its guidance there', async () => {
  const { world, job, ledger } = await build({ plan: two, agent: as('builder', () => ({ answer: 0 })) });
  world.command(job, { name: 'retry', sprint: 2, text: 'Answer in JSON' });
  expect(holds(job)).toEqual(['sprint:1 malformed']);
  expect(ledger.advice).toMatchObject([{ task: 'sprint:2', text: 'Answer in JSON' }]);
});

test('with two decisions open, an answer must name one', async () => {
  const agent = as('builder', () => ({ answer: { status: 'needs-input', summary: '', question } }));
  const { world, job, ledger } = await build({ plan: two, agent });
  expect(world.command(job, { name: 'answer', text: '1' })).toBe('which-decision');
  world.command(job, { name: 'answer', decision: 'D2', text: '1' });
  expect([...ledger.waits.keys()]).toEqual(['d1']);
});

test('replan keeps what landed, and a dropped sprint leaves nothing open', async () => {
  const agent = as(
    'builder',
    ({ task }, nth) => task.id === 'sprint:2' && { edits: { 'src/part-2.js': `BUG ${nth}` } },
  );
  const { world, job, ledger } = await build({ plan: two, agent });
  job.plan = planOf(sprint(3));
  world.command(job, { name: 'replan', text: 'Do without part 2' });
  expect(await world.ship(job)).toBe('shipped');
  expect(ledger.plan.sprints.map((contract) => contract.sprint)).toEqual([1, 3]);
  expect([...ledger.findings.values()].filter(({ state }) => state !== 'closed')).toEqual([]);
});

test.each([
  ['complete', []],
  ['lost', [{ name: 'Runner', status: 'fail', detail: 'The run did not finish.' }]],
])('the doctor runs once, and reports a run that is %s', async (ending, diagnoses) => {
  const { world, job, ledger } = await build();
  world.callDoctor(job);
  await world.pass();
  world.running[0].result.ending = ending;
  await world.settle();
  expect(ledger.notices).toMatchObject([{ notice: { about: 'doctor', diagnoses }, on: 1 }]);
});

test("`retry` in an evaluation does not make another sprint's failure look landed", async () => {
  const world = new World();
  const agent = (call) => (call.task.id === 'sprint:1' ? judgement(call, { unmet: 1 }) : { answer: 0 });
  const job = world.start({ route: 'eval', plan: two, agent });
  await world.settle();
  expect(holds(job)).toEqual(['sprint:2 malformed']);
  world.command(job, { name: 'retry', text: '' });
  expect(sprintStatuses(job, progressOf(job))[0]).toMatchObject({ sprint: 1, status: 'waiting' });
});

test('a budget must cover the orders that are running', async () => {
  const world = new World();
  const job = world.start({ route: 'build', plan: two });
  await world.until(job, 'plan');
  world.approve(job);
  await world.pass();
  expect(world.command(job, { name: 'budget', dollars: 9 })).toBe('budget-too-low');
  expect(world.command(job, { name: 'budget', dollars: 10 })).toBeUndefined();
});

describe('a replan that gives a number to unrelated work', () => {
  const failing = (call) =>
    call.proof && call.files['src/part-2.js'] ? judgement(call, { verdict: 'FAIL' }) : undefined;
  async function replanned(...sprints) {
    const { world, job } = await build({ plan: two, agent: failing });
    job.plan = planOf(...sprints);
    world.command(job, { name: 'replan', text: '' });
    return { world, job, reached: await world.until(job, 'ship') };
  }

  test('keeps the `verify` of what landed under it', async () => {
    const { job } = await replanned(sprint(1, { files: ['src/other.js'], verify: ['node other.js'] }));
    for (const task of ['sprint:1', 'docs']) {
      const { checks } = job.ledger.history.findLast((each) => each.task === task && each.proof === 'checks');
      expect(checks.map(({ run }) => run)).toEqual(['npm test', 'node verify-1.js', 'node other.js']);
    }
  });

  test('starts afresh from what did not land', async () => {
    const { world, job, reached } = await replanned(sprint(1), sprint(2, { files: ['src/other.js'] }));
    expect(reached).toBe('ship');
    expect(ordersTo(job, 'builder').at(-1)).toMatchObject({ task: 'sprint:2', reason: 'build', answers: [] });
    expect(Object.keys(world.git.files(job.ledger.head.commit))).not.toContain('src/part-2.js');
  });
});
