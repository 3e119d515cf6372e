import { createHmac } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { ask, DOCS_JOB, gateComments, gatesOf, required } from '../support/stack/conversation.ts';
import { startStack } from '../support/stack/stack.ts';

const CI = { '.github/workflows/ci.yml': 'on: pull_request\n' };

/** Waits until pre-ship has passed this many times, which is when Slipway looks to CI. */
const atCi = (job, times) => job.until(() => job.evidence('preship').length === times);

test("the repository's CI: a builder mends what a log shows, an approver waives what has none, and the job ships", async () => {
  const unit = `node -e "import('./src/tally.js').then(({ greet }) => greet())"`;
  const { repo, agents } = await startStack({
    files: {
      '.github/workflows/ci.yml': stringify({
        on: ['push', 'pull_request'],
        jobs: { unit: { steps: [{ run: unit }] } },
      }),
    },
    config: { commands: {} },
    agents: { builder: [(turn) => turn.edit('src/tally.js', /$/, 'export const greet = () => "Hello";\n')] },
    app: { timeScale: 0.25, patienceScale: 1 },
  });
  const job = await repo.openIssue(DOCS_JOB);
  await atCi(job, 2);
  const status = { state: 'failure', context: 'deploy', description: 'No access', target_url: 'https://deploy.test/1' };
  await repo.api(`POST /statuses/${job.head}`, status, 'bot');
  expect(agents.turns('builder')).toMatchObject([
    { findings: [{ title: 'CI fails: unit', detail: expect.stringContaining('greet is not a function') }] },
  ]);
  expect((await job.held('ci')).comment).toMatch(
    /deploy: No access https:\/\/deploy.test\/1[^]*\/slipway waive <check>/,
  );
  expect((await job.pull()).draft).toBe(true);

  expect(await ask(job, '/slipway waive deplo')).toContain('`deploy` · failed');
  await job.command('/slipway waive deploy');
  await job.until('ship');
  expect((await gateComments(job)).at(-1)).toContain('deploy, waived by owner');
  const preship = (await job.checks()).find(({ name }) => name === 'Slipway / pre-ship');
  expect(preship.output.summary).toMatch(/unit.*deploy, waived by owner/);
  await job.driveTo('shipped');
  expect(agents.turns('builder')).toHaveLength(1);
});

test('workflows that never report are waited for, and then read as none found', async () => {
  const patienceScale = 0.02;
  const { repo } = await startStack({ files: CI, config: { commands: {} }, app: { patienceScale } });
  const job = await repo.openIssue(DOCS_JOB);
  await job.until('ship');

  const { at, evidence } = job.facts('proved').find((fact) => fact.evidence.proof === 'ci');
  expect(evidence.rows).toEqual([{ name: 'ci', status: 'not-applicable', detail: 'None found.' }]);
  expect(Date.parse(at) - Date.parse(job.facts('moved').at(-1).at)).toBeGreaterThanOrEqual(120_000 * patienceScale);
});

test('CI that is still pending after an hour asks a person, and "Re-run all checks" looks again', async () => {
  const stack = await startStack({ files: CI, config: { commands: {} }, app: { patienceScale: 1 } });
  const { repo, github } = stack;
  const job = await repo.openIssue(DOCS_JOB);
  const report = (state) => repo.api(`POST /statuses/${job.head}`, { state, context: 'deploy' }, 'bot');
  await atCi(job, 1);
  await report('pending');

  await stack.restartApp({ patienceScale: 0.0001 });
  expect((await job.held('ci')).comment).toContain('Still pending after an hour: deploy');
  await report('success');

  const body = JSON.stringify({
    action: 'rerequested',
    check_suite: { head_branch: job.branch },
    repository: await repo.api('GET '),
    sender: { login: 'writer', type: 'User' },
  });
  const headers = {
    'content-type': 'application/json',
    'x-github-event': 'check_suite',
    'x-github-delivery': 'a-re-run',
    'x-hub-signature-256': `sha256=${createHmac('sha256', github.app.webhookSecret).update(body).digest('hex')}`,
  };
  await fetch(`${stack.app.url}/api/github/webhooks`, { method: 'POST', headers, body });
  await job.until('ship');
  expect(job.facts('reset')).toMatchObject([{ by: 'writer' }]);
});

test('CI that fails after the approval takes the green back, until it passes again', async () => {
  const { repo } = await startStack({ config: { commands: {} } });
  const job = await repo.openIssue(DOCS_JOB);
  const report = (state) => repo.api(`POST /statuses/${job.head}`, { state, context: 'deploy' }, 'bot');
  await job.driveTo('merge');
  await required(job, 'success');

  await report('failure');
  await job.until('hold');
  expect((await job.held('ci')).comment).toContain('deploy failed');
  await required(job, 'action_required');

  await report('success');
  await job.command('/slipway retry');
  await required(job, 'success');
  expect(gatesOf(job)).toEqual(['ship']);
});

test('a merge at the ship gate does not ship a head whose CI has failed since, even unseen', async () => {
  const stack = await startStack({ config: { commands: {} } });
  const { repo } = stack;
  const job = await repo.openIssue(DOCS_JOB);
  const { pullRequest } = await job.until('ship');

  await stack.stopApp();
  await repo.api(`POST /statuses/${job.head}`, { state: 'failure', context: 'deploy' }, 'bot');
  await repo.api(`PUT /pulls/${pullRequest}/merge`, {});
  await stack.startApp();
  await job.until('merged-without-passing');
  expect(await job.reply()).toContain('no release was made');
});

test('a new commit of the same code waits for its own CI, and a failure after the merge changes nothing', async () => {
  const stack = await startStack({ files: CI, config: { commands: {} }, app: { patienceScale: 1 } });
  const { repo } = stack;
  const job = await repo.openIssue(DOCS_JOB);
  const report = (state, commit = job.head) =>
    repo.api(`POST /statuses/${commit}`, { state, context: 'deploy' }, 'bot');
  await atCi(job, 1);
  await report('success');
  const { pullRequest } = await job.driveTo('merge');

  const commit = await job.push({});
  await required(job, null);
  await report('success');
  await required(job, 'success');

  await stack.stopApp();
  await repo.api(`PUT /pulls/${pullRequest}/merge`, {});
  // GitHub's times are whole seconds.
  await sleep(1100);
  await report('failure', commit);
  await stack.startApp();
  await job.until('shipped');
});
