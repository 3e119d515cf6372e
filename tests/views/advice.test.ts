import { expect, test } from 'vitest';
import { record } from '../../src/pipeline/ledger/job.ts';
import { requiredCheck } from '../../src/views/check-runs/required-check.ts';
import { verdictCheck } from '../../src/views/check-runs/verdict.ts';
import { callComment } from '../../src/views/comments/call.ts';
import { noticeComment } from '../../src/views/comments/notice.ts';
import { pullBody } from '../../src/views/pull/description.ts';
import { statusFile } from '../../src/views/status.ts';
import { judgement, World } from '../simulation/world.ts';
import { contextOf, habitTracker } from './stage.ts';

// A view names only what would work as the job stands.

test('a job with no plan is not told to replan', async () => {
  const world = new World({ loops: 1 });
  const job = world.start({ route: 'docs', agent: (call) => call.proof && judgement(call, { unmet: 1 }) });
  expect(await world.until(job)).toBe('hold');
  expect(world.command(job, { name: 'replan', text: '' })).toBe('no-plan');

  const context = contextOf(job);
  const shown = [
    pullBody(context),
    requiredCheck(context),
    statusFile(context),
    callComment(context, job.ledger.waits.get('h1') as never),
    verdictCheck(context, job.ledger.history.at(-1)!),
  ];
  for (const view of shown.map((each) => JSON.stringify(each))) {
    expect(view).toContain('retry');
    expect(view).not.toContain('replan');
  }
});

test('the other route is offered until a plan is approved', async () => {
  const { world, job } = habitTracker();
  await world.until(job, 'plan');
  expect(pullBody(contextOf(job))).toContain('`/slipway plan`');
  await world.until(job, 'ship');
  expect(pullBody(contextOf(job))).not.toContain('`/slipway plan`');
});

test.each([
  ['command', 'Comment `/slipway resume`'],
  ['issue-closed', 'Reopen the issue'],
  ['pull-closed', 'Reopen the pull request'],
] as const)('a job cancelled by %s names the way back', async (cause, way) => {
  const { world, job } = habitTracker();
  await world.until(job, 'prd');
  record(job, { type: 'ended', how: 'cancelled', cause });
  const context = contextOf(job);
  const { summary, buttons = [] } = requiredCheck(context);
  for (const view of [pullBody(context), summary, noticeComment(context, { about: 'refusal', why: 'finished' })]) {
    expect(view).toContain(way);
  }
  expect(buttons).toHaveLength(cause === 'command' ? 1 : 0);
});

test.each(['pause', 'cancel'] as const)('a journal in doubt offers only retry, even after %s', async (name) => {
  const { world, job } = habitTracker({ setbacks: 3 });
  await world.until(job);
  world.command(job, { name });
  record(job, { type: 'waiting', wait: { kind: 'hold', id: 'h2', rule: 'journal' } });
  const { summary, buttons } = requiredCheck(contextOf(job));
  expect(summary.match(/\/slipway [^`]+/g)).toEqual(['/slipway retry']);
  expect(buttons!.map(({ identifier }) => identifier)).toEqual(['retry']);
});

test('a merge that GitHub refused is left to a person', async () => {
  const { world, job } = habitTracker({ config: { ship: { merge: 'on-approval' } } });
  await world.until(job, 'ship');
  world.approve(job);
  await world.settle();
  expect(pullBody(contextOf(job))).toContain('Slipway will merge it.');
  record(job, { type: 'noted', notice: { about: 'merge-refused', detail: 'Two reviews are required.' } });
  expect(pullBody(contextOf(job))).toContain('Merge it yourself');
});
