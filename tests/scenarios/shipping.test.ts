import { expect, test } from 'vitest';
import { DOCS_JOB, reopened, required } from '../support/stack/conversation.ts';
import { startStack } from '../support/stack/stack.ts';

const workRefs = ({ repo, issue, branch }) => repo.git('for-each-ref', `refs/slipway/${issue}`, `refs/heads/${branch}`);
const releases = (job, count) =>
  job.until(async () => {
    const all = await job.repo.api('GET /releases');
    return all.length === count && all;
  });

test('two jobs that both bump the version ship one after the other, by rebase and by squash', async () => {
  const { repo, github } = await startStack({ config: { commands: {}, ship: { version: true, release: 'publish' } } });
  github.requireCheck('tally', 'Slipway');
  const [first, second] = [await repo.openIssue(), await repo.openIssue()];
  await Promise.all([first.driveTo('merge'), second.driveTo('merge')]);
  expect(first.evidence('ci')[0].rows).toMatchObject([{ status: 'not-applicable', detail: 'None found.' }]);

  await required(first, 'success');
  const { sha } = await first.merge({ method: 'rebase' });
  expect(await releases(first, 1)).toMatchObject([{ tag_name: 'v1.1.0', draft: false }]);
  expect(repo.git('rev-parse', 'v1.1.0')).toBe(sha);

  await reopened(second, 'ship');
  await second.approve('ship');
  await required(second, 'success');
  await second.merge({ method: 'squash' });
  expect((await releases(second, 2)).map(({ tag_name }) => tag_name).toSorted()).toEqual(['v1.1.0', 'v1.2.0']);
  expect(JSON.parse(repo.file('package.json')).version).toBe('1.2.0');
  expect(repo.files()).toEqual(expect.arrayContaining(['src/greet1.js', 'src/greet2.js']));
  for (const job of [first, second]) {
    await job.until(() => workRefs(job) === '');
    expect(await repo.api(`GET /issues/${job.issue}`)).toMatchObject({ state: 'closed' });
  }
});

test('of two jobs that are approved together, Slipway merges one, and the other bumps again', async () => {
  const stack = await startStack({ config: { commands: {}, ship: { version: true, merge: 'on-approval' } } });
  const jobs = [await stack.repo.openIssue(), await stack.repo.openIssue()];
  await Promise.all(jobs.map((job) => job.driveTo('ship')));
  await stack.stopApp();
  for (const job of jobs) await job.review('APPROVE');
  await stack.startApp();

  const first = await jobs[0].until(() => jobs.find(({ status }) => status.stage === 'shipped'));
  const second = jobs.find((job) => job !== first);
  await reopened(second, 'ship');
  await second.approve('ship');
  expect((await releases(second, 2)).map(({ tag_name }) => tag_name).toSorted()).toEqual(['v1.1.0', 'v1.2.0']);
});

test('a tag that was taken while the gate was open is not reused, and people are told', async () => {
  const { repo } = await startStack({ config: { commands: {}, ship: { version: true } } });
  const job = await repo.openIssue();
  await job.driveTo('ship');
  const { git } = await repo.clone();
  await git('push', 'origin', 'HEAD:refs/tags/v1.1.0');

  await job.merge();
  expect(await job.reply()).toContain('The tag v1.1.0 is taken');
  expect(await repo.api('GET /releases')).toEqual([]);
});

test('`merge: on-approval` merges past the required check, and `release: none` makes none', async () => {
  const ship = { merge: 'on-approval', version: true, release: 'none' };
  const { repo, github } = await startStack({ config: { commands: {}, ship } });
  github.requireCheck('tally', 'Slipway');
  const job = await repo.openIssue();

  await job.driveTo('ship');
  await job.approve('ship');
  await job.until('shipped');
  await job.until(() => workRefs(job) === '');
  expect(repo.files()).toContain('src/greet1.js');
  expect(repo.files().filter((path) => path.startsWith('.slipway/'))).toEqual([]);
  expect(job.facts('plan-drafted')).toHaveLength(1);
  expect(await repo.api('GET /releases')).toEqual([]);
});

test.each([
  ['owner', 'shipped'],
  ['writer', 'merged-without-passing'],
])('a merge by %s at the open ship gate ends the job as %s', async (as, stage) => {
  const { repo } = await startStack({ config: { commands: {}, gates: { approvers: ['owner'] } } });
  const job = await repo.openIssue(DOCS_JOB);
  await job.until('ship');
  const { head } = job;

  await job.merge({ as });
  expect(job.status.stage).toBe(stage);
  const conclusion = stage === 'shipped' ? 'success' : 'failure';
  await job.until(async () =>
    (await job.checks(head)).some((it) => it.name === 'Slipway' && it.conclusion === conclusion),
  );
  if (stage !== 'shipped') expect(await job.reply()).toContain('no release was made');
});

test.each([
  ['merge', 'shipped'],
  ['ship', 'merged-without-passing'],
])('a squash pushed by hand while the job waits for "%s" ends it as %s', async (waitingFor, stage) => {
  const { repo } = await startStack({ config: { commands: {} }, app: { timeScale: 0.01 } });
  const job = await repo.openIssue(DOCS_JOB);
  await job.driveTo(waitingFor);

  // GitHub leaves the pull request open, and names nobody as its merger.
  const { git } = await repo.clone();
  await git('merge', '--squash', `origin/${job.branch}`);
  await git('commit', '--message', 'Docs');
  await git('push');
  await job.until(stage);
  expect(job.facts('ended')).toMatchObject([{ how: stage, commit: await git('rev-parse', 'HEAD') }]);
  if (stage !== 'shipped') expect(await job.reply()).toContain('no release was made');
});

test("other people's pull requests pass the check, and a job merged in mid-build makes no release", async () => {
  const { repo, agents } = await startStack();
  const job = await repo.openIssue();
  const turn = await job.caught(agents.hold('builder'));
  const { git } = await repo.clone({ as: 'writer' });
  const propose = (head) => repo.api('POST /pulls', { title: head, head, base: 'main' }, 'writer');

  await git('push', 'origin', `origin/${job.branch}:refs/heads/copy`);
  await propose('copy');
  await git('commit', '--allow-empty', '--message', 'Mine');
  await git('push', 'origin', 'HEAD:refs/heads/mine');
  const { head } = await propose('mine');
  expect(await job.until(async () => (await job.checks(head.sha))[0])).toMatchObject({
    name: 'Slipway',
    conclusion: 'success',
    output: { title: 'not a Slipway job' },
  });
  await required(job, null);

  await git('merge', '--no-edit', `origin/${job.branch}`);
  await git('push', 'origin', 'main');
  await job.until(({ stage }) => stage === 'merged-without-passing' && !turn.isRunning);
  expect(await job.reply()).toContain('no release was made');
  expect(await repo.api('GET /releases')).toEqual([]);
});
