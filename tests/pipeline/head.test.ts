import { expect, test } from 'vitest';
import { headChecks } from '../../src/pipeline/ledger/head.ts';
import { progressOf } from '../../src/pipeline/steps/progress.ts';
import { finding, planOf, sprint, World } from '../simulation/world.ts';
import { as, build, holds, ordersTo } from './scripts.ts';

test('retiring a command spares a later sprint that verifies with it', async () => {
  const e2e = { verify: ['npm run e2e'] };
  const plan = planOf(
    sprint(1, e2e),
    sprint(2, { needs: [1], retires: e2e.verify }),
    sprint(3, { needs: [2], ...e2e }),
  );
  const { job } = await build({ plan });
  expect(headChecks(job).checks.find(({ run }) => run === 'npm run e2e')?.name).toBe('sprint 3 verify');
});

test('CI that goes red after the ship gate opened keeps an approval from turning green', async () => {
  const { world, job } = await build();
  const reports = [{ findings: [finding({ title: 'CI fails' })] }];
  world.inspector = (_job, _task, { kind }) => (kind === 'ci' ? reports.shift() : undefined);
  world.approve(job);
  await world.pass();
  expect(progressOf(job).approved).toBe(false);
  expect(ordersTo(job, 'builder').at(-1).task).toBe('fix:1');
});

test('approving and merging before the next pass ships', async () => {
  const { world, job } = await build();
  world.approve(job);
  world.merge(job);
  expect(job.ledger.end.how).toBe('shipped');
});

test("a person's repair reaches a sprint that was held for red checks", async () => {
  const world = new World();
  const agent = as('builder', ({ attempt }) => ({ edits: { 'src/part-1.js': `attempt ${attempt}` } }));
  const job = world.start({ route: 'build', agent });
  await world.until(job, 'plan');
  world.push(job, { 'src/index.js': 'BUG' });
  await world.until(job);
  expect(holds(job)).toEqual(['sprint:1 red-twice']);

  world.push(job, { 'src/index.js': 'repaired' });
  world.command(job, { name: 'retry', text: '' });
  expect(await world.ship(job)).toBe('shipped');
});

test('docs wait until a red head is mended', async () => {
  const world = new World({ commands: { test: 'npm test' } });
  world.pushToMain({ 'src/index.js': 'BUG' });
  const job = world.start({ route: 'docs' });
  expect(await world.ship(job)).toBe('shipped');
  const roles = [...job.ledger.orders.values()].flatMap(({ role }) => role ?? []);
  expect(roles).toEqual(['builder', 'evaluator', 'doc-writer', 'design-evaluator']);
});

test('design review covers docs that a builder wrote', async () => {
  const { ledger } = await build({ plan: planOf(sprint(1, { files: ['docs/guide.md'] })) });
  const review = ledger.history.find(({ task, proof }) => task === 'docs' && proof === 'design-evaluator');
  expect(review.criteria.map(({ text }) => text)).toContainEqual(expect.stringContaining('docs/guide.md'));
});

test('a default branch that never rests does not starve the job', async () => {
  const world = new World();
  const job = world.start({ route: 'build' });
  let pushes = 0;
  world.onPass = () =>
    world.running.some(({ request }) => request.task.id !== 'merge-check') &&
    world.pushToMain({ 'src/other.js': `push ${(pushes += 1)}` });
  expect(await world.ship(job)).toBe('shipped');
});

test('a contract that a person edits gets fresh attempts', async () => {
  const needsWork = as('evaluator', ({ ticket }, nth) => {
    const answer = { verdict: 'NEEDS_WORK', summary: 'No.', findings: [finding({ title: `Fault ${ticket.attempt}` })] };
    const criteria = ['1.1', '1.2'].map((id) => ({ id, status: 'PASS', evidence: 'Ran it.' }));
    return nth < 3 && { answer: { ...answer, criteria } };
  });
  const { world, job } = await build({ agent: needsWork });
  world.editPlan(job, planOf(sprint(1, { title: 'Renamed' })));
  expect(await world.ship(job)).toBe('shipped');
  expect(ordersTo(job, 'builder').map(({ attempt }) => attempt)).toEqual([1, 2, 3, 4]);
});
