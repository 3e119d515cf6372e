import { expect, test } from 'vitest';
import { advance } from '../../src/pipeline/steps/advance.ts';
import { ciKey } from '../../src/pipeline/tasks/ship.ts';
import { finding, judgement, planOf, question, sprint, World } from '../simulation/world.ts';
import { as, build, holds, ordersTo } from './scripts.ts';

test.each(['BUG', 'CI-RED', 'PLACEHOLDER'])(
  'a person pushes %s five times, and each is mended at once',
  async (text) => {
    const { world, job } = await build();
    for (const push of [1, 2, 3, 4, 5]) {
      world.push(job, { 'src/index.js': `${text} ${push}` });
      await world.settle();
      expect([holds(job), world.waitingFor(job)]).toEqual([[], 'ship']);
    }
  },
);

test('a replan that changes a contract takes away the findings and attempts of the old one', async () => {
  const old = finding({ title: 'It does not use SQLite' });
  const agent = (call) => {
    const { role, task, ticket } = call;
    if (role === 'planner') return { answer: planOf(sprint(1, { title: 'In a JSON file' })) };
    if (role !== 'evaluator' || task.contract.title !== 'Part 1') return undefined;
    const findings = [old, ...(ticket.attempt === 2 ? [finding({ cause: 'spec', title: 'SQLite is wrong' })] : [])];
    return judgement(call, { findings });
  };
  const given = [];
  const listening = (call) => (call.role === 'builder' && given.push(call.findings.length), agent(call));
  const { world, job } = await build({ agent: listening }, { loops: 2 });
  expect([holds(job), world.waitingFor(job), given]).toEqual([[], 'ship', [0, 1, 0]]);
});

test('a finding that a person has decided starts afresh', async () => {
  const stubborn = (nth) => finding(nth === 3 ? { cause: 'product', question } : {});
  const agent = as('evaluator', (call, nth) => nth <= 3 && judgement(call, { findings: [stubborn(nth)] }));
  const { world, job } = await build({ agent });
  world.command(job, { name: 'answer', text: '1' });
  expect([await world.until(job, 'ship'), ordersTo(job, 'builder').length]).toEqual(['ship', 4]);
});

test('a job that would append facts for ever is stopped', async () => {
  const world = new World();
  const job = world.start({ route: 'build' });
  await world.until(job, 'plan');

  job.ledger.unrecorded = Object.assign(new Set(['plan']), { clear() {} });
  await expect(advance(job, world.operations)).rejects.toThrow('never comes to rest');
});

test('CI that fails after every approval is held, although the gate opens in between, until a retry', async () => {
  const { world, job } = await build();
  const red = { findings: [finding({ title: 'CI fails' })] };
  world.inspector = (_job, _task, { kind, key }) => (kind === 'ci' && key !== ciKey(job) ? red : undefined);
  for (let left = 3; left > 0; left -= 1) {
    world.approve(job);
    await world.settle();
  }
  expect(holds(job)).toEqual(['fix:3 same-finding']);

  world.command(job, { name: 'retry', text: '' });
  await world.settle();
  expect([holds(job), world.waitingFor(job)]).toEqual([[], 'ship']);
});
