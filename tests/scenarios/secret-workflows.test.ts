import { expect, test } from 'vitest';
import { DOCS_JOB, gateComments, gatesOf, reopened, required } from '../support/stack/conversation.ts';
import { startQuickStack } from '../support/stack/recovery.ts';

const workflow = (on, step = 'uses: acme/test@v1') =>
  `on: ${on}\njobs:\n  test:\n    env: { KEY: "\${{ secrets.KEY }}" }\n    steps:\n      - ${step}\n`;
const CI = '.github/workflows/ci.yml';

const open = (options) =>
  startQuickStack({ files: { [CI]: workflow('[push, pull_request]') }, app: { patienceScale: 1 }, ...options });
const ciStarts = (job, branch = job.branch) => job.repo.stack.github.ciStartsOn('tally', branch);
const report = (job, state) => job.repo.api(`POST /statuses/${job.head}`, { state, context: 'test' }, 'bot');
const leavesDraft = (job) => job.until(async () => !(await job.pull()).draft);

test.each(['merge', 'squash', 'rebase'])(
  'CI with a secret runs only on approved code and is awaited, and a %s brings no marker to the base',
  async (method) => {
    const { repo } = await open();
    const job = await repo.openIssue(method === 'squash' ? {} : DOCS_JOB);
    await job.driveTo(({ waitingFor }) => waitingFor === 'ship' || ciStarts(job).length > 0);
    expect(ciStarts(job)).toEqual([]);
    expect((await gateComments(job)).at(-1)).toMatch(/CI runs after you approve.*ci\.yml/);
    await expect(job.merge({ method })).rejects.toThrow('still a draft');

    const approved = repo.git('rev-parse', `${job.head}^{tree}`);
    await job.approve('ship');
    await leavesDraft(job);
    expect([ciStarts(job), repo.git('rev-parse', `${job.head}^{tree}`)]).toEqual([[job.head], approved]);
    await required(job, null);

    await report(job, 'success');
    await required(job, 'success');
    await job.until(async () => (await job.checks()).some(({ name }) => name.includes('evaluator')));
    const { sha } = await job.merge({ method });
    expect([job.status.stage, gatesOf(job).filter((gate) => gate === 'ship')]).toEqual(['shipped', ['ship']]);
    expect(repo.git('log', '--format=%B', 'main')).not.toContain('skip ci');
    expect(ciStarts(job, 'main')).toEqual([sha]);
  },
);

test('the fix for red CI is withheld in turn, and a commit that a person put on top keeps its author', async () => {
  const { repo, github } = await open({ config: { ship: { records: true } } });
  const job = await repo.openIssue(DOCS_JOB);
  await job.until(({ waitingFor }) => waitingFor === 'ship' || ciStarts(job).length > 0);
  expect(ciStarts(job)).toEqual([]);
  await job.approve('ship');
  const first = job.head;
  const { id } = await repo.api('POST /check-runs', { name: 'unit', head_sha: first, status: 'in_progress' }, 'bot');
  github.attachJobLog(id, 'TypeError: greet is not a function\n');
  await repo.api(`PATCH /check-runs/${id}`, { conclusion: 'failure' }, 'bot');

  await reopened(job, 'ship');
  expect([ciStarts(job), (await job.pull()).draft]).toEqual([[first], true]);

  await job.push({ 'notes.txt': 'Mine\n' }, { as: 'writer', message: 'Add a note, à la main [CI Skip]' });
  await reopened(job, 'ship', 3);
  await job.approve('ship');
  expect(repo.git('log', '--format=%B', job.branch)).not.toContain('skip ci');
  expect(repo.git('log', '-1', '--format=%an %cn: %s', job.branch)).toBe('writer writer: Add a note, à la main');
  expect(repo.git('merge-base', first, job.branch)).toBe(first);
});

test('`ship.ci: early` runs CI before the gate, also for a job that has been withholding it', async () => {
  const stack = await open();
  const job = await stack.repo.openIssue(DOCS_JOB);
  await job.until(({ waitingFor }) => waitingFor === 'ship' || ciStarts(job).length > 0);
  expect(ciStarts(job)).toEqual([]);

  await stack.repo.push(stack.configFile({ ship: { version: false, ci: 'early' } }));
  await job.until(() => ciStarts(job).includes(job.head));
  await report(job, 'success');
  await reopened(job, 'ship');
  expect((await gateComments(job)).at(-1)).not.toContain('CI runs after');
  expect(job.evidence('approval')).toEqual([]);
});

test('a workflow that no marker stops is named at the start, and a merge without CI does not ship', async () => {
  const files = { [CI]: workflow('pull_request_target', 'run: gh pr checkout "$NUMBER" && npm test') };
  const { repo } = await open({ files, app: {} });
  const job = await repo.openIssue(DOCS_JOB);
  const { pullRequest } = await job.until('ship');
  expect(job.facts('noted')).toHaveLength(1);
  expect(await job.reply()).toMatch(/cannot keep.*ci\.yml/s);

  await repo.stack.stopApp();
  const query = 'mutation ($id: ID!) { markPullRequestReadyForReview(input: { pullRequestId: $id }) { id } }';
  await repo.stack.api('POST /graphql', { query, variables: { id: (await job.pull()).node_id } });
  await repo.api(`PUT /pulls/${pullRequest}/merge`, {});
  await repo.stack.startApp();
  await job.until('merged-without-passing');
  expect(await job.reply()).toContain('no release was made');
});

test('where forced pushes are forbidden, the markers stay behind a hold and a draft', async () => {
  const { repo } = await open({ app: {} });
  repo.git('config', 'receive.denyNonFastForwards', 'true');
  const job = await repo.openIssue(DOCS_JOB);
  await job.until('ship');
  expect((await job.pull()).draft).toBe(true);
  await job.review('APPROVE');
  await job.until('hold');
  expect((await job.held('push-refused')).comment).toContain('non-fast-forward');
  expect([ciStarts(job), (await job.pull()).draft]).toEqual([[], true]);

  repo.git('config', 'receive.denyNonFastForwards', 'false');
  await job.command('/slipway retry');
  await job.until('merge');
  expect(ciStarts(job)).toEqual([job.head]);
});

test('a workflow that a push without changes does not start is not taken to have passed', async () => {
  const { repo } = await open({ files: { [CI]: workflow("{ push: { paths-ignore: ['**.txt'] } }") } });
  const job = await repo.openIssue(DOCS_JOB);
  await job.approve('ship');
  await report(job, 'success');
  expect((await job.held('ci')).detail).toMatch(/ci\.yml.*ship\.ci: early/s);

  await job.command('/slipway retry');
  await required(job, 'success');
});
