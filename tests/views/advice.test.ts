import { expect, test } from 'vitest';
import { record } from '../../src/pipeline/job.ts';
import { callComment } from '../../src/views/comments/call.ts';
import { noticeComment } from '../../src/views/comments/notice.ts';
import { pullBody } from '../../src/views/pull.ts';
import { requiredCheck } from '../../src/views/required-check.ts';
import { statusOf } from '../../src/views/status.ts';
import { verdictCheck } from '../../src/views/verdict.ts';
import { judgement, World } from '../simulation/world.ts';
import { habitTracker, sceneOf } from './stage.ts';

// A view names only what would work as the job stands.

test('a job with no plan is not told to replan', async () => {
  const world = new World({ loops: 1 });
  const job = world.start({ route: 'docs', agent: (call) => call.proof && judgement(call, { unmet: 1 }) });
  expect(await world.until(job)).toBe('hold');
  expect(world.command(job, { name: 'replan', text: '' })).toBe('no-plan');

  const scene = sceneOf(job);
  const shown = [
    pullBody(scene),
    requiredCheck(scene),
    statusOf(scene),
    callComment(scene, job.ledger.waits.get('h1') as never),
    verdictCheck(scene, job.ledger.history.at(-1)!),
  ];
  for (const view of shown.map((each) => JSON.stringify(each))) {
    expect(view).toContain('retry');
    expect(view).not.toContain('replan');
  }
});

test('the other route is offered until a plan is approved', async () => {
  const { world, job } = habitTracker();
  await world.until(job, 'plan');
  expect(pullBody(sceneOf(job))).toContain('`/slipway plan`');
  await world.until(job, 'ship');
  expect(pullBody(sceneOf(job))).not.toContain('`/slipway plan`');
});

test.each([
  ['command', 'Comment `/slipway resume`'],
  ['issue-closed', 'Reopen the issue'],
  ['pull-closed', 'Reopen the pull request'],
] as const)('a job cancelled by %s names the way back', async (cause, way) => {
  const { world, job } = habitTracker();
  await world.until(job, 'prd');
  record(job, { type: 'ended', how: 'cancelled', cause });
  const scene = sceneOf(job);
  const { summary, buttons = [] } = requiredCheck(scene);
  for (const view of [pullBody(scene), summary, noticeComment(scene, { about: 'refusal', why: 'finished' })]) {
    expect(view).toContain(way);
  }
  expect(buttons).toHaveLength(cause === 'command' ? 1 : 0);
});

test.each(['pause', 'cancel'] as const)('a journal in doubt offers only retry, even after %s', async (name) => {
  const { world, job } = habitTracker({ setbacks: 3 });
  await world.until(job);
  world.command(job, { name });
  record(job, { type: 'waiting', wait: { kind: 'hold', id: 'h2', rule: 'journal' } });
  const { summary, buttons } = requiredCheck(sceneOf(job));
  expect(summary.match(/\/slipway [^`]+/g)).toEqual(['/slipway retry']);
  expect(buttons!.map(({ identifier }) => identifier)).toEqual(['retry']);
});

test('a merge that GitHub refused is left to a person', async () => {
  const { world, job } = habitTracker({ config: { ship: { merge: 'on-approval' } } });
  await world.until(job, 'ship');
  world.approve(job);
  await world.settle();
  expect(pullBody(sceneOf(job))).toContain('Slipway will merge it.');
  record(job, { type: 'noted', notice: { about: 'merge-refused', detail: 'Two reviews are required.' } });
  expect(pullBody(sceneOf(job))).toContain('Merge it yourself');
});
