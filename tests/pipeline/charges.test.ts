import { describe, expect, test } from 'vitest';
import { record } from '../../src/pipeline/ledger/job.ts';
import { waitsOf } from '../../src/pipeline/ledger/ledger.ts';
import { planOf, sprint, World } from '../simulation/world.ts';
import { as, build, holds, ordersTo } from './scripts.ts';

const retry = { name: 'retry', text: '' } as const;
const lost = (rest = {}) => ({ ending: 'lost' as const, answer: undefined, edits: undefined, minutes: 0, ...rest });
const detailOf = ({ ledger }) => waitsOf(ledger, 'hold')[0].detail;
const minutesBetween = (orders) =>
  orders.slice(1).map(({ at }, n) => (Date.parse(at) - Date.parse(orders[n].at)) / 6e4);

describe('lost runs', () => {
  test('are tried again after one minute, and then after four', async () => {
    const { job } = await build({ agent: as('builder', () => lost()) });
    expect(minutesBetween(ordersTo(job, 'builder'))).toEqual([1, 4]);
    expect([...job.ledger.waits.values()].map(({ kind }) => kind)).toEqual(['hold']);
  });

  test('hold with their first cause, though their estimates reach the alarm', async () => {
    const { job } = await build({ agent: as('builder', (_, nth) => lost({ costUsd: null, detail: `Cause ${nth}` })) });
    expect([holds(job), job.ledger.spentUsd]).toEqual([['sprint:1 lost'], 15]);
    expect(detailOf(job)).toMatch(/^Cause 1\n[^]*Cause 3$/);
  });

  test('are named by an alarm that their estimates set off sooner', async () => {
    const agent = as('builder', () => lost({ costUsd: null, detail: 'The runner died.' }));
    const { job } = await build({ agent }, { budget: { alarm: 10 } });
    expect([holds(job), detailOf(job)]).toEqual([['alarm'], expect.stringMatching(/\$10\.00[^]*The runner died/)]);
  });

  test('do not include those that Slipway stopped', async () => {
    const world = new World();
    const job = world.start({ route: 'build', agent: as('builder', (_, nth) => nth < 4 && lost({ minutes: 1 })) });
    world.onPass = () => {
      for (const { id, result } of world.running)
        if (result.ending === 'lost') record(job, { type: 'stopping', order: id });
    };
    expect(await world.until(job, 'ship')).toBe('ship');
    expect(minutesBetween(ordersTo(job, 'builder'))).toEqual([1, 1, 1]);
  });

  test('that only replayed a result are refunded with the run that made it', async () => {
    const replay = { costUsd: 1.5, repeats: ['1-3', '1-1'] };
    const world = new World();
    const job = world.start({ route: 'plan' });
    job.agent = as('builder', (_, nth) => (nth < 3 ? lost({ costUsd: null }) : replay));
    world.onPass = () => {
      for (const { result } of world.running) if (result.costUsd === 1.5) result.replays = '1-2';
    };
    await world.until(job, 'ship');
    const costs = [...job.ledger.orders.values()].map(({ closed }) => closed.costUsd);
    expect(costs.slice(0, 4)).toEqual([0.1, 0, 0, 1.5]);
  });
});

test('a result gets no refund by claiming to replay an order that it was not offered', async () => {
  const world = new World();
  const job = world.start({ route: 'plan' });
  world.onPass = () => {
    for (const { request, result } of world.running) if (request.role === 'builder') result.replays = '1-1';
  };
  expect(await world.until(job, 'ship')).toBe('ship');
  expect(job.ledger.orders.get('1-1').closed.costUsd).toBe(0.1);
});

test('a retry of some other hold leaves the alarm set', async () => {
  const agent = as('builder', (_, nth) => (nth === 1 ? lost({ ending: 'credential', costUsd: 0 }) : { costUsd: 4 }));
  const { world, job } = await build({ agent }, { budget: { target: 2, alarm: 3 } });
  expect(holds(job)).toEqual(['credential']);
  world.command(job, retry);
  await world.settle();
  expect(holds(job)).toEqual(['alarm']);
});

test('a usage limit that never lifts is a hold in the end', async () => {
  const { world, job } = await build({ agent: as('builder', () => lost({ ending: 'usage-limit', costUsd: 0 })) });
  expect([holds(job), ordersTo(job, 'builder').length]).toEqual([['sprint:1 usage-limit'], 24]);
  job.agent = undefined;
  world.command(job, retry);
  expect(await world.ship(job)).toBe('shipped');
});

test("a dropped sprint's order is stopped", async () => {
  const world = new World();
  const job = world.start({ route: 'build', plan: planOf(sprint(1), sprint(2)) });
  await world.until(job, 'plan');
  world.approve(job);
  await world.pass();
  world.editPlan(job, planOf(sprint(1)));
  await world.pass();
  world.approve(job);
  await world.pass();
  const stopped = ordersTo(job, 'builder').filter(({ stoppingSince }) => stoppingSince);
  expect(stopped.map(({ task }) => task)).toEqual(['sprint:2']);
  expect(job.effects.has(`cancel:${stopped[0].id}`)).toBe(true);
});

describe('unchanged work', () => {
  /** A job whose builder always writes the same, and whose checks fail in that many orders. */
  async function flaking(times: number) {
    const world = new World();
    const job = world.start({ route: 'build', agent: as('builder', () => ({ edits: { 'src/part-1.js': 'same' } })) });
    const seen = new Set();
    world.onPass = () => {
      for (const run of world.running.filter(({ request }) => request.proof && request.task.id === 'sprint:1')) {
        if (seen.has(run.id) || seen.add(run.id).size > times) continue;
        const checks = run.result.checks.with(0, {
          ...run.result.checks[0],
          status: 'failed',
          output: 'not ok 3 - races',
        });
        run.result = { ...run.result, checks, costUsd: 0, answer: undefined };
      }
    };
    await world.until(job, 'ship');
    return { world, job };
  }
  const actors = ({ ledger }) => [...ledger.orders.values()].flatMap((o) => (o.task === 'sprint:1' ? o.actor : []));

  test('is checked again before it is held, and the flake is recorded', async () => {
    const { world, job } = await flaking(1);
    expect([world.waitingFor(job), actors(job)]).toEqual([
      'ship',
      ['builder', 'evaluator', 'builder', 'checks', 'evaluator'],
    ]);
    expect(job.ledger.history.flatMap(({ checks = [] }) => checks).map(({ status }) => status)).toContain('flaky');
  });

  test('is held with the failing line, and a retry pays no builder if it then passes', async () => {
    const { world, job } = await flaking(2);
    expect([holds(job), detailOf(job)]).toEqual([['sprint:1 identical'], expect.stringContaining('not ok 3 - races')]);
    world.command(job, retry);
    expect(await world.ship(job)).toBe('shipped');
    expect(actors(job).slice(4)).toEqual(['checks', 'evaluator']);
  });

  test('that still fails after a retry goes to the builder, with fresh attempts', async () => {
    const { world, job } = await flaking(4);
    world.command(job, retry);
    await world.until(job, 'ship');
    expect(actors(job).slice(4)).toEqual(['checks', 'builder', 'evaluator', 'builder', 'checks', 'evaluator']);
  });

  test('goes straight to the builder after a retry with guidance', async () => {
    const { world, job } = await flaking(2);
    world.command(job, { ...retry, text: 'Await the write.' });
    await world.pass();
    expect(actors(job).slice(4)).toEqual(['builder']);
  });
});
