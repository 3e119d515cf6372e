import { expect, test } from 'vitest';
import { progressOf } from '../../src/pipeline/steps/progress.ts';
import { pullBody } from '../../src/views/pull/description.ts';
import { planOf, sprint, World } from '../simulation/world.ts';
import { contextOf } from '../views/stage.ts';
import { build, holds, ordersTo } from './scripts.ts';

const ON_APPROVAL = { ship: { merge: 'on-approval' } };
const EDITS = { 'sprint:1': { 'src/part-1.js': 'CLASH' }, docs: { 'README.md': 'Documented' } };
const clashing = ({ task, proof }) => (EDITS[task.id] && !proof ? { edits: EDITS[task.id] } : undefined);
const effects = (job, kind) => [...job.effects.values()].filter((effect) => effect.kind === kind);
const agentRuns = ({ ledger }) => [...ledger.orders.values()].filter(({ role }) => role).length;
const shipGates = ({ ledger }) => ledger.waited.filter(({ gate }) => gate === 'ship').length;

test('Slipway merges only once the merge has passed its checks, with no agent and no second approval', async () => {
  const { world, job } = await build({}, ON_APPROVAL);
  const runs = agentRuns(job);
  world.pushToMain({ 'src/other.js': 'theirs' });
  world.approve(job);
  await world.pass();
  expect([effects(job, 'merge'), progressOf(job).approved, world.waitingFor(job)]).toEqual([[], true, null]);

  await world.settle();
  expect(effects(job, 'merge')).toHaveLength(1);
  expect([agentRuns(job), shipGates(job)]).toEqual([runs, 1]);
});

test('a red merge withdraws the green check and goes to a builder', async () => {
  const { world, job } = await build({ agent: clashing });
  world.approve(job);
  await world.settle();
  world.pushToMain({ 'src/other.js': 'CLASH' });
  await world.settle();

  expect([progressOf(job).approved, world.waitingFor(job)]).toEqual([false, 'ship']);
  expect(ordersTo(job, 'builder').at(-1).task).toBe('sync');
  expect(pullBody(contextOf(job))).not.toContain('test fails');
});

test('checking a busy branch neither closes the gate nor runs down the clock', async () => {
  const { world, job } = await build({}, { budget: { hours: 0.2 } });
  world.checkMinutes = 10;
  for (const push of [1, 2, 3, 4]) {
    world.pushToMain({ 'src/other.js': `push ${push}` });
    await world.pass();
    expect([world.running.length, world.waitingFor(job)]).toEqual([1, 'ship']);
    world.skip();
  }
  world.checkMinutes = 0;
  world.requestChanges(job, { text: 'Rename it', file: 'src/part-1.js' });
  expect(await world.ship(job)).toBe('shipped');
});

test.each([
  ['theirs', 1, []],
  ['CLASH', 0, [{ about: 'release-unchecked', failed: ['test', 'sprint 1 verify'] }]],
])('a person merges just after main gains %j: releases %i', async (text, releases, notices) => {
  const { world, job } = await build({ agent: clashing });
  world.pushToMain({ 'src/other.js': text });
  world.merge(job);
  await world.pass();
  expect(effects(job, 'release')).toEqual([]);

  await world.settle();
  expect(effects(job, 'release')).toHaveLength(releases);
  expect(job.ledger.notices.map(({ notice }) => notice)).toEqual(notices);
});

test('a merged commit that cannot be checked is not released, and people are told', async () => {
  const { world, job } = await build();
  world.pushToMain({ 'src/other.js': 'theirs' });
  world.merge(job);
  const outage = { ending: 'environment', detail: 'The disk is full.' };
  world.onPass = () => world.running.forEach((run) => Object.assign(run.result, outage));
  const { minutes } = world;
  await world.settle();
  expect(world.minutes - minutes).toBe(5);
  expect(effects(job, 'release')).toEqual([]);
  expect(job.ledger.notices.map(({ notice }) => notice)).toEqual([
    { about: 'release-unchecked', failed: [], cause: outage.detail },
  ]);
});

test('separate conflicts in one file, each resolved at once, are no cause for a hold', async () => {
  const { world, job } = await build();
  for (const push of [1, 2, 3, 4, 5]) {
    world.pushToMain({ 'src/part-1.js': `push ${push}` });
    await world.settle();
    expect([holds(job), world.waitingFor(job), job.ledger.base]).toEqual([[], 'ship', world.main]);
  }
});

test('a branch that conflicts again during every merge is paid for twice, and then waits for the approval', async () => {
  const { world, job } = await build();
  let pushes = 0;
  const push = () => world.pushToMain({ 'src/part-1.js': `push ${(pushes += 1)}` });
  push();
  world.onPass = () => world.running.length > 0 && push();
  await world.settle();
  expect([world.waitingFor(job), ordersTo(job, 'builder').length]).toEqual(['ship', 3]);

  world.onPass = undefined;
  world.approve(job);
  await world.settle();
  expect([progressOf(job).approved, job.ledger.base]).toEqual([false, world.main]);
});

test('a sprint that other work conflicts with keeps its attempts', async () => {
  const world = new World({ loops: 1 });
  const job = world.start({ route: 'build', plan: planOf(sprint(1)) });
  let pushes = 0;
  const isJudged = () => world.running.some(({ request }) => request.role === 'evaluator');
  world.onPass = () => isJudged() && pushes < 3 && world.push(job, { 'src/part-1.js': `push ${(pushes += 1)}` });
  expect([await world.ship(job), pushes]).toEqual(['shipped', 3]);
});

test('a check of the merge does not take the last slot from work in progress', async () => {
  const { world } = await build({}, { runner: { slots: 1 } });
  const other = world.start({ route: 'plan' });
  await world.until(other, 'plan');
  world.approve(other);
  await world.pass();
  world.pushToMain({ 'src/other.js': 'theirs' });
  world.skip();
  await world.pass();
  expect(world.running.map(({ request }) => request.role)).toEqual(['evaluator']);
});

test('clean merges during which the branch moved do not keep a red merge from its builder', async () => {
  const world = new World();
  const job = world.start({ route: 'build', agent: clashing });
  let pushes = 0;
  const isWorking = () => world.running.some(({ request }) => request.task.id !== 'merge-check');
  world.onPass = () => isWorking() && world.pushToMain({ 'src/other.js': `push ${(pushes += 1)}` });
  await world.until(job, 'ship');
  world.onPass = undefined;
  world.pushToMain({ 'src/other.js': 'CLASH' });
  await world.settle();
  expect(ordersTo(job, 'builder').at(-1).task).toBe('sync');
});
