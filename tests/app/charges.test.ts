import { expect, test } from 'vitest';
import { resultFile, testApp } from './harness.ts';

/** A PRD writer's order, bound to a run that is still queued. */
async function dispatched() {
  const app = await testApp();
  app.github.openIssue('/slipway prd A list for the terminal');
  await app.settle();
  const closed = async () => (await app.ledger()).orders.get('1-1')?.closed;
  return { ...app, closed };
}

test.each([
  ['in_progress', { costUsd: 2, estimated: true }],
  ['queued', { costUsd: 0, estimated: false }],
])('a run that was last seen %s, and leaves no result and no steps, is charged %j', async (status, charge) => {
  const { github, settle, closed } = await dispatched();
  github.runs[0].status = status;
  await settle(61);
  github.finishRun(undefined, { conclusion: 'failure' });
  await settle();
  expect(await closed()).toMatchObject({ ending: 'lost', ...charge });
});

test('a run that was deleted is charged its whole allowance', async () => {
  const { github, settle, closed } = await dispatched();
  github.runs.pop();
  await settle(61);
  expect(await closed()).toMatchObject({ detail: 'The run was deleted.', costUsd: 2, estimated: true });
});

test('a run that outlasts its timeout is cancelled, and is charged what it reports once it ends', async () => {
  const { github, settle, ledger, closed } = await dispatched();
  const cancels = () => github.count('POST /actions/runs/:id/cancel');
  const { timeoutMinutes } = (await ledger()).open.get('1-1')!;
  github.runs[0].status = 'in_progress';
  await settle(61);
  await settle(timeoutMinutes * 60);
  expect(cancels()).toBe(0);

  await settle(301);
  await settle();
  expect([cancels(), await closed()]).toEqual([1, undefined]);

  github.finishRun(resultFile({ order: '1-1', ending: 'lost', costUsd: 1.5 }), { conclusion: 'cancelled' });
  await settle();
  expect(await closed()).toMatchObject({ ending: 'timeout', costUsd: 1.5 });
});
