import { describe, expect, test } from 'vitest';
import { waitsOf } from '../../src/pipeline/ledger/ledger.ts';
import { Order } from '../../src/schema/order.ts';
import { resultFile, testApp } from './harness.ts';

const DISPATCH = 'POST /actions/workflows/slipway.yml/dispatches';
const CANCELS = ['POST /actions/runs/:id/cancel', 'POST /actions/runs/:id/force-cancel'];
const PRD = { title: 'A list', prd: '# A list\n\n## Behaviours\n\n1. Add.\n\n## Non-goals\n\n- Sync.\n' };
const MINUTES = 60;

/** A job whose first order is the PRD writer's. */
async function ordered(prepare = (_github) => {}) {
  const app = await testApp();
  const { github, settle, ledger } = app;
  prepare(github);
  github.openIssue('/slipway prd A list for the terminal');
  await settle();
  async function state() {
    const now = await ledger();
    return { holds: waitsOf(now, 'hold').map(({ rule }) => rule), open: [...now.open.keys()], spent: now.spentUsd };
  }
  async function command(text) {
    github.comment('owner', `/slipway ${text}`);
    await settle(61);
  }
  return { ...app, state, command };
}

const jobThat = ({ id }, status, step = 'Carry out the order', conclusion = 'failure') => {
  const at = new Date().toISOString();
  return {
    id,
    status,
    completed_at: status === 'completed' ? at : null,
    steps: [{ name: step, conclusion, started_at: at }],
  };
};

describe('a run that stays queued', () => {
  const uncancellable = (github) => CANCELS.forEach((route) => github.fail(route, 409));

  test('with no job frees its slot and holds at no cost, until a retry', async () => {
    const { github, settle, state, command } = await ordered(uncancellable);
    github.runs[0].jobs = [];
    await settle(9 * MINUTES);
    expect(await state()).toEqual({ holds: [], open: ['1-1'], spent: 0 });
    await settle(2 * MINUTES);
    expect(await state()).toEqual({ holds: ['stuck-run'], open: [], spent: 0 });
    expect(github.said()).toEqual([expect.stringContaining('GitHub never finished a run')]);
    await command('retry');
    expect(await state()).toEqual({ holds: [], open: ['1-2'], spent: 0 });
  });

  test('is given time for its job to appear, however late it was dispatched', async () => {
    const { github, settle, state } = await ordered((each) => each.fail(DISPATCH, 500, { times: 1 }));
    await settle(11 * MINUTES);
    github.runs[0].jobs = [];
    await settle(5);
    expect(await state()).toEqual({ holds: [], open: ['1-1'], spent: 0 });
    expect(github.said()).toEqual([]);
  });

  test('with a job waits for its runner, but no longer than GitHub says it will', async () => {
    const { github, settle, state } = await ordered(uncancellable);
    await settle(23 * 60 * MINUTES);
    expect(await state()).toEqual({ holds: [], open: ['1-1'], spent: 0 });
    expect(github.said()).toEqual([expect.stringMatching(/runner online\?[^]*policy/)]);
    await settle(3 * 60 * MINUTES);
    expect(await state()).toEqual({ holds: ['stuck-run'], open: [], spent: 0 });
  });

  test('is not withdrawn by `retry` if a runner has taken it since the last look', async () => {
    const { github, settle, ledger, command } = await ordered();
    await settle(11 * MINUTES);
    github.runs[0].status = 'in_progress';
    await command('retry');
    expect((await ledger()).open.get('1-1')).not.toHaveProperty('stoppingSince');
  });

  test.each([
    ['retry', ['1-2']],
    ['cancel', []],
  ])('gives way to `%s`, though GitHub will not cancel it', async (text, open) => {
    const { settle, state, command } = await ordered(uncancellable);
    await settle(11 * MINUTES);
    await command(text);
    await settle(11 * MINUTES);
    expect(await state()).toEqual({ holds: [], open, spent: 0 });
  });
});

describe('a run that stays in progress, while cancelling it fails', () => {
  async function running() {
    const app = await ordered((github) => CANCELS.forEach((route) => github.fail(route, 500)));
    app.github.runs[0].status = 'in_progress';
    await app.settle(61);
    return app;
  }

  test('is collected soon after its job has ended', async () => {
    const { github, settle, ledger } = await running();
    const jobs = [jobThat(github.runs[0], 'completed', undefined, 'success')];
    github.finishRun(resultFile({ order: '1-1', answer: PRD }), { status: 'in_progress', conclusion: null, jobs });
    await settle(6 * MINUTES);
    expect((await ledger()).orders.get('1-1')?.closed).toMatchObject({ ending: 'complete', costUsd: 0.25 });
  });

  test("is left to run when only a job of the repository's own has ended", async () => {
    const { github, settle, state } = await running();
    const [run] = github.runs;
    run.jobs = [jobThat({ id: 99 }, 'completed', 'Wake the Mac', 'success'), jobThat(run, 'in_progress')];
    await settle(6 * MINUTES);
    expect(await state()).toEqual({ holds: [], open: ['1-1'], spent: 0 });
  });

  test('is given up with a hold, and costs no attempt', async () => {
    const { github, settle, ledger, state } = await running();
    github.runs[0].jobs = [jobThat(github.runs[0], 'in_progress')];
    await settle(((await ledger()).open.get('1-1')!.timeoutMinutes + 6) * MINUTES);
    await settle(31 * MINUTES);
    expect(await state()).toMatchObject({ holds: ['stuck-run'], open: [] });
    expect((await ledger()).orders.get('1-1')?.closed?.ending).toBe('lost');
  });
});

test('a full artifact quota holds at once, at the logged cost, and each retry asks for the kept result', async () => {
  const { github, git, settle, state, command } = await ordered();
  async function failToUpload(cost) {
    const run = github.finishRun(undefined, { conclusion: 'failure' });
    // A person may have added a job of their own to the workflow.
    run.jobs = [{ ...jobThat(run, 'completed'), id: 999, steps: [] }, jobThat(run, 'completed')];
    const failure = '| The run failed: Failed to CreateArtifact: Artifact storage quota has been hit.';
    github.logs.set(run.id, `Start\nModel cost of this run: $${cost}\n${failure}\n`);
    await settle();
    await settle(10 * MINUTES);
    expect(await state()).toEqual({ holds: ['artifact-quota'], open: [], spent: 0.1 });
    await command('retry');
  }
  await failToUpload(0.1);
  await failToUpload(0);
  expect(github.said()[0]).toMatch(/artifact storage is full[^]*6 to 12 hours/);
  const order = git.gitIn(git.remote.url, ['show', 'refs/slipway/journal:orders/1-3.json']);
  expect(Order.parse(JSON.parse(order)).resumes).toEqual(['1-1', '1-2']);
});

test.each([
  ['before it has a job', 'startup_failure', false],
  ['as it sets up its job', 'failure', true],
])('a run that an Actions policy stops %s holds at once, at no cost', async (_, conclusion, hasJob) => {
  const { github, settle, state } = await ordered();
  const run = github.finishRun(undefined, { conclusion });
  run.jobs = hasJob ? [jobThat(run, 'completed', 'Set up job')] : [];
  github.logs.set(
    run.id,
    'Start\n##[error]The action acme/x@v1 is not allowed in acme/app because all actions must be\n',
  );
  await settle();
  expect(await state()).toEqual({ holds: ['workflow'], open: [], spent: 0 });
  expect(github.said()).toEqual([expect.stringContaining('Settings > Actions')]);
});

test.each([
  [404, 'Not Found', false, 'is not on the default branch'],
  [404, 'Not Found', true, 'has not registered'],
  [422, "Workflow does not have 'workflow_dispatch' trigger", true, 'has not registered'],
  [422, "Cannot trigger a 'workflow_dispatch' on a disabled workflow", true, 'Enable it'],
  [422, 'Actions has been disabled for this repository', true, 'Settings > Actions'],
])('a dispatch that gets %i %s (file: %s) holds, and says "%s"', async (status, message, hasFile, said) => {
  const { github, settle, state } = await ordered((each) => {
    each.fail(DISPATCH, status, { message });
    if (hasFile) each.contents.push({});
  });
  await settle(3);
  await settle(5);
  expect(await state()).toEqual({ holds: ['workflow'], open: [], spent: 0 });
  expect(github.said()).toEqual([expect.stringContaining(said)]);
});

test("a job's artifacts are deleted once it has finished, and not for being cancelled", async () => {
  const { github, settle, command, ledger } = await ordered();
  github.finishRun(resultFile({ order: '1-1', answer: PRD }));
  await settle();
  github.finishRun(resultFile({ order: '1-2', answer: { verdict: 'PASS', summary: 'Sound.', findings: [] } }));
  await settle();
  await command('cancel');
  expect(github.artifacts.size).toBe(2);
  const merge = { merged_at: new Date().toISOString(), merge_commit_sha: (await ledger()).head.commit };
  github.changePull({ ...merge, state: 'closed', merged_by: { login: 'owner' } });
  await settle();
  expect(github.artifacts.size).toBe(0);
});

test('a polling App draws no buttons, since it would never hear of a press', async () => {
  const { github, settle, writePrd } = await testApp();
  await writePrd();
  await settle();
  expect(github.checks.map(({ conclusion, actions }) => [conclusion, actions])).toEqual([['action_required', []]]);
});

test('an image that is left out is named on the issue', async () => {
  const { github, settle } = await testApp();
  github.openIssue('/slipway prd A list like ![this](https://pictures.invalid/list.png)');
  await settle();
  expect(github.said()).toEqual([expect.stringMatching(/`https:\/\/pictures.invalid\/list.png`.*not attached/)]);
});
