import { expect, test } from 'vitest';
import { planProblems } from '../../src/guards/plan.ts';
import { parseConfig } from '../../src/schema/parse/config.ts';
import { parseContract } from '../../src/schema/parse/contract.ts';
import { planOf, sprint, World } from '../simulation/world.ts';

const building = (act) => ({ route: 'plan', agent: ({ role }) => (role === 'builder' ? act : undefined) });

test('an absurd cost is capped, and holds the job at its stop', async () => {
  const world = new World();
  const job = world.start(building({ costUsd: 1e308 }));
  await world.until(job, 'hold');
  expect(Math.floor(job.ledger.spentUsd)).toBe(10_000);
});

test("an answer's long text is cut before it is stored", async () => {
  const world = new World();
  const long = 'x'.repeat(1_000_000);
  const job = world.start(building({ answer: { status: 'ready', summary: long, pending: Array(1000).fill('More') } }));
  await world.until(job, 'ship');
  const { summary, pending } = job.unsaved.find(({ type }) => type === 'produced');
  expect([summary.length, summary.at(-1), pending.length]).toEqual([8000, '…', 50]);
});

test('a command with a NUL in it is refused', () => {
  expect(planProblems(planOf(sprint(1, { verify: ['true\0'] })))).toEqual([expect.stringContaining('NUL')]);
  expect(planProblems({ ...planOf(sprint(1)), commands: { test: 'a\0' } })).toEqual([expect.stringContaining('NUL')]);
});

test('a number in quotes is the number', () => {
  expect(parseConfig('slipway.yml', Buffer.from('budget: { stop: "25.5" }')).value.budget.stop).toBe(25.5);
  expect(parseConfig('slipway.yml', Buffer.from('budget: { stop: "" }')).ok).toBe(false);
  const written = JSON.stringify({ ...sprint(1), sprint: '2', needs: ['1'], title: '3', retires: ['1'] });
  expect(parseContract('a.yml', Buffer.from(written), {}).value.contract).toMatchObject({
    sprint: 2,
    needs: [1],
    title: '3',
    retires: [1],
  });
});

test.each(['stop', 'alarm'])('a hold at the %s lifts once the setting is put back', async (rule) => {
  const world = new World({ budget: { [rule]: 0.15 } });
  const job = world.start({ route: 'plan', agent: () => ({ costUsd: 0.1 }) });
  await world.until(job, 'hold');
  expect([...job.ledger.waits.values()]).toMatchObject([{ rule }]);
  job.config = world.config = new World().config;
  expect(await world.ship(job)).toBe('shipped');
  expect(job.unsaved.filter(({ type }) => type === 'reset' || type === 'budgeted')).toEqual([]);
});
