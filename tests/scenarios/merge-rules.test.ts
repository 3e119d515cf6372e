import { expect, test } from 'vitest';
import { DOCS_JOB, gatesOf } from '../support/stack/conversation.ts';
import { startStack } from '../support/stack/stack.ts';

const ENQUEUE = 'mutation ($id: ID!) { enqueuePullRequest(input: { pullRequestId: $id }) { mergeQueueEntry { id } } }';

async function jobUnder(rule, app = {}) {
  const stack = await startStack({ config: { commands: {}, ship: { merge: 'on-approval' } }, app });
  stack.github.requireCheck('tally', 'Slipway');
  stack.github.setBranchRules('tally', 'main', [rule]);
  const job = await stack.repo.openIssue(DOCS_JOB);
  await job.until('ship');
  return { stack, job, repo: stack.repo };
}

test("a merge queue, by polling: others' pull requests pass, and a job's only while it is approved", async () => {
  const rule = { type: 'merge_queue', parameters: { merge_method: 'SQUASH' } };
  const { stack, job, repo } = await jobUnder(rule, { webhookSecret: undefined });
  const { mergeQueue } = stack.github;
  const enqueue = async ({ node_id: id }) =>
    expect((await stack.api('POST /graphql', { query: ENQUEUE, variables: { id } })).errors).toBeUndefined();
  const checkOn = async (commit) => commit && (await job.checks(commit)).find(({ name }) => name === 'Slipway');
  const queued = ({ number }, conclusion) =>
    job.until(async () => {
      const commit = repo.git(
        'for-each-ref',
        '--format=%(objectname)',
        `refs/heads/gh-readonly-queue/main/pr-${number}-*`,
      );
      return (await checkOn(commit))?.conclusion === conclusion;
    });

  repo.git('branch', 'typo', 'main');
  await repo.push({ 'NOTES.txt': 'A note\n' }, { branch: 'typo' });
  const other = await repo.api('POST /pulls', { title: 'A note', head: 'typo', base: 'main' });
  const own = await job.pull();
  await job.until(() => checkOn(other.head.sha));

  mergeQueue.pause();
  const review = await job.approve('ship');
  await queued(own, 'success');
  await enqueue(other);
  await queued(other, 'success');

  await repo.api(`PUT /pulls/${own.number}/reviews/${review.id}/dismissals`, { message: 'Not yet.' });
  await queued(own, 'failure');
  await queued(other, null);
  await mergeQueue.resume();
  expect(await job.reply()).toMatch(/dropped this from the merge queue[^]*failed_checks/);
  await job.until(() => repo.file('NOTES.txt'));

  await job.approve('ship');
  await job.until(async () => (await checkOn(job.head)).conclusion === 'success');
  await enqueue(own);
  await job.until('shipped');
});

test('a merge that is refused for being behind syncs and tries again, on the same approval', async () => {
  const parameters = { required_status_checks: [{ context: 'Slipway' }], strict_required_status_checks_policy: true };
  const { job, repo } = await jobUnder({ type: 'required_status_checks', parameters });
  await repo.push({ 'NOTES.txt': 'A note\n' });
  await job.approve('ship');
  await job.until('shipped');
  expect(job.facts('landed').at(-1).task).toBe('sync');
  expect(gatesOf(job)).toEqual(['ship']);
});
