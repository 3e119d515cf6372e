import { expect, test } from 'vitest';
import { record } from '../../src/pipeline/ledger/job.ts';
import { isOpen, stateOf } from '../../src/pipeline/ledger/ledger.ts';
import { applyCommand } from '../../src/pipeline/people/commands.ts';
import { CI_FAILS, setAside } from '../../src/pipeline/people/waivers.ts';
import type { NewFact } from '../../src/schema/fact.ts';
import { OWNER, World } from '../simulation/world.ts';
import { as, holds, ordersTo } from './scripts.ts';

/** A job with checks that are red whatever its code is, played until a builder is at work on them. */
async function beingMended(names, agent?) {
  const world = new World();
  const checks = names.map((name) => ({ name, reporter: 'status', state: 'failed' }) as const);
  world.inspector = (job, _task, { kind }) => {
    const red = checks.filter((check) => !setAside(job, check));
    const findings = red.map(({ name }) => ({
      severity: 'critical',
      cause: 'code',
      title: CI_FAILS + name,
      detail: '',
    }));
    return kind === 'ci' ? { proof: 'ci', findings } : undefined;
  };
  const job = world.start({ route: 'build', agent });
  async function playTo(actor, task = 'fix:1') {
    for (
      await world.pass();
      ![...job.ledger.open.values()].some((order) => order.task === task && order.actor === actor);
      await world.pass()
    )
      if (!world.skip()) expect(world.approve(job)).not.toEqual([]);
  }
  await playTo('builder');
  const waive = (check) =>
    record(job, ...(applyCommand(job, { name: 'waive', check }, OWNER, { checks }) as NewFact[]));
  const openTitles = () => [...job.ledger.findings.values()].filter(isOpen).map(({ title }) => title);
  return { world, job, waive, playTo, openTitles };
}

test.each(['builder', 'evaluator'])(
  'a waiver stops the %s of its fix, and that work is never built on',
  async (actor) => {
    const { world, job, waive, playTo, openTitles } = await beingMended(['title']);
    await playTo(actor);
    const { size } = job.ledger.orders;
    const { code } = job.ledger.head;
    waive('title');
    await world.pass();
    expect([...job.ledger.open.values()]).toMatchObject([{ actor, stoppingSince: expect.any(String) }]);

    expect(await world.until(job, 'ship')).toBe('ship');
    expect([job.ledger.orders.size, job.ledger.head.code, openTitles()]).toEqual([size, code, []]);
    expect(stateOf(job.ledger, 'fix:1')).toMatchObject({ candidate: undefined, round: undefined, charged: 0 });
  },
);

test('a waiver stops the revision of the plan that a blocked builder asked for', async () => {
  const blocked = { answer: { status: 'blocked', summary: 'The title is not in the code.' } };
  const agent = as('builder', (_, nth) => nth > 1 && blocked);
  const { world, job, waive, playTo, openTitles } = await beingMended(['title'], agent);
  await playTo('planner', 'plan');
  const { size } = job.ledger.orders;
  waive('title');
  await world.pass();
  expect([...job.ledger.open.values()]).toMatchObject([{ actor: 'planner', stoppingSince: expect.any(String) }]);
  expect(await world.until(job, 'ship')).toBe('ship');
  expect([job.ledger.orders.size, openTitles()]).toEqual([size, []]);
});

test("a waiver leaves another check's finding, and its builder", async () => {
  const { world, job, waive, openTitles } = await beingMended(['title', 'unit']);
  waive('title');
  await world.pass();
  expect(openTitles()).toEqual(['CI fails: unit']);
  expect([...job.ledger.open.values()].map(({ stoppingSince }) => stoppingSince)).toEqual([undefined]);
});

test('a waiver frees a job whose fixes were held', async () => {
  const { world, job, waive } = await beingMended(['title']);
  expect(await world.until(job, 'ship')).toBe('hold');
  const builds = ordersTo(job, 'builder').length;
  waive('title');
  expect(await world.until(job, 'ship')).toBe('ship');
  expect([holds(job), ordersTo(job, 'builder').length]).toEqual([[], builds]);
});

test('a check that is ignored after it failed costs no more, and counts again once it is not', async () => {
  const { world, job } = await beingMended(['title']);
  const { config, ledger } = job;
  const { size } = ledger.orders;
  job.config = { ...config, ship: { ...config.ship, ignoreChecks: ['ti*'] } };
  expect(await world.until(job, 'ship')).toBe('ship');
  expect(ledger.orders.size).toBe(size);

  job.config = config;
  expect(await world.until(job, 'ship')).toBe('hold');
});
