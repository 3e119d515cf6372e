import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { nodeAction } from '../../src/local/actions/process.ts';
import { WORKFLOW_PATH } from '../../src/schema/installed.ts';
import { packagePath } from '../../src/schema/package.ts';
import { answer, bash, CLAUDE_BINARY, refuse, startModelServer } from '../support/model-server.ts';
import { expectNothingTwice, openDocsJob, PATIENT, startQuickStack, writePage } from '../support/stack/recovery.ts';

/** The facts of one type about a role's orders. */
function factsOf(job, type, role = 'doc-writer') {
  const ids = job.facts('ordered').flatMap(({ ticket }) => (ticket.role === role ? ticket.id : []));
  return job.facts(type).filter(({ order, ticket }) => ids.includes(order ?? ticket.id));
}
const endingsOf = (job) => factsOf(job, 'closed').map(({ ending }) => ending);
const runOf = (job, index, role) => job.until(() => factsOf(job, 'bound', role)[index]?.run);
const closed = (job, count) => job.until(() => factsOf(job, 'closed')[count - 1]);
const statusOfRun = async (repo, run) => (await repo.api(`GET /actions/runs/${run}`)).status;

test('a runner without the Action costs nothing, and the hold says how to install it', async () => {
  const { repo, github } = await startQuickStack({ github: { faults: { actionMissing: true } } });
  const job = await openDocsJob(repo);
  expect((await job.held('unequipped')).comment).toContain('slipway runner --action-only');
  expect([job.status.spentUsd, job.facts('closed').map(({ ending }) => ending)]).toEqual([0, ['unequipped']]);

  github.faults.actionMissing = false;
  await job.command('/slipway retry');
  await job.driveTo('ship');
});

test('runs that die, are cancelled or are re-run charge one ledger, across restarts, and the third holds the job', async () => {
  const stack = await startQuickStack();
  const { repo, agents, github } = stack;
  const writer = agents.hold('doc-writer');
  const job = await openDocsJob(repo);

  await job.caught(writer, 1);
  github.runner.kill();
  await job.caught(writer, 2);
  await stack.restartApp({ loseCache: true });
  await repo.api(`POST /actions/runs/${await runOf(job, 1)}/cancel`);
  await job.caught(writer, 3);

  await stack.stopApp();
  const third = await runOf(job, 2);
  github.runner.kill(third);
  await expect.poll(() => statusOfRun(repo, third), PATIENT).toBe('completed');
  await repo.api(`POST /actions/runs/${third}/rerun`);
  await expect.poll(() => statusOfRun(repo, third), PATIENT).toBe('completed');
  expect(stack.jobLogs().at(-1)).toContain('Another run has this order');
  await stack.startApp();

  const { comment } = await job.held('lost');
  expect(comment).toContain('Three runs in a row were lost');
  expect(endingsOf(job)).toEqual(['lost', 'lost', 'lost']);
  expect(factsOf(job, 'closed').map(({ estimated }) => estimated)).toEqual([true, true, true]);
  expect(job.status.spentUsd).toBe(6);
  expect(writer.turns.map(({ attempt }) => attempt)).toEqual([1, 1, 1]);

  writer.release();
  await job.command('/slipway retry');
  await job.until('ship');
});

test('a missing workflow, an offline runner and a job dropped from the queue are named, and cost nothing', async () => {
  const { repo, github } = await startQuickStack({ github: { faults: { workflowMissing: true } } });
  github.runner.takeOffline();
  const job = await openDocsJob(repo);
  expect((await job.held('workflow')).comment).toContain('slipway init');

  github.faults.workflowMissing = false;
  await job.command('/slipway retry');
  expect(await job.reply()).toMatch(/runner online\?/i);
  expect(job.status.holds).toEqual([]);

  github.runner.dropQueued();
  expect(await job.until(() => job.facts('closed')[1])).toMatchObject({
    ending: 'lost',
    detail: expect.stringContaining('never started'),
  });
  expect(job.status.spentUsd).toBe(0);

  github.runner.bringOnline();
  await job.until('ship');
  await expectNothingTwice(job);
});

test('an unregistered workflow, an Actions policy and a run that stays queued each hold for their own cause', async () => {
  const dispatchOnly = { [WORKFLOW_PATH]: 'on: workflow_dispatch\n' };
  const faults = { registersOnlyOnPush: true, runFate: 'forbidden' };
  const { repo, github, agents } = await startQuickStack({
    files: dispatchOnly,
    github: { faults },
    app: { timeScale: 0.01, patienceScale: 0.005, webhookSecret: undefined },
  });
  const first = await openDocsJob(repo);
  expect((await first.held('workflow')).comment).toContain('has not registered');
  await first.command('/slipway cancel');

  await repo.push({ [WORKFLOW_PATH]: readFileSync(packagePath('templates/workflow.yml'), 'utf8') });
  const job = await openDocsJob(repo);
  expect((await job.held('workflow')).comment).toContain('An Actions policy forbids');

  github.faults.runFate = 'stays-queued';
  await job.command('/slipway retry');
  expect((await job.held('stuck-run')).comment).toContain('GitHub gave it no job');
  expect([job.facts('closed').length, job.status.spentUsd]).toEqual([2, 0]);

  github.faults.runFate = undefined;
  const writer = agents.hold('doc-writer');
  await job.command('/slipway retry');
  await job.caught(writer);
});

test('a stuck run is cancelled, then forced, and is retried only once it is dead', async () => {
  const action = nodeAction(packagePath('action/dist/index.mjs'));
  const stuck = { isAlive: false, overlaps: 0 };
  async function execute(env, control) {
    const nth = factsOf(job, 'ordered').findIndex(({ ticket }) => ticket.id === env.INPUT_ORDER);
    if (nth > 0 && stuck.isAlive) stuck.overlaps += 1;
    if (nth !== 0) return action(env, control);
    stuck.isAlive = true;
    await once(control.killed, 'abort');
    Object.assign(stuck, { isAlive: false, wasAskedFirst: control.cancelled.aborted });
    return 1;
  }
  const config = {
    roles: { 'doc-writer': { timeout: 0.01 } },
    commands: { test: 'test -s README.md', timeout: 0.001 },
  };
  const stack = await startQuickStack({ config, github: { execute } });
  const job = await openDocsJob(stack.repo);
  await runOf(job, 0);
  await stack.repo.push(stack.configFile({ roles: {}, commands: { test: 'test -s README.md' } }));

  await closed(job, 2);
  expect(endingsOf(job).slice(0, 2)).toEqual(['timeout', 'complete']);
  expect(stuck).toEqual({ isAlive: false, overlaps: 0, wasAskedFirst: true });
});

test('after a full quota or an expired artifact, the retry uploads the kept result, and it is paid for once', async () => {
  const fillQuota = (turn) => {
    writePage(turn);
    github.faults.artifactQuotaFull = true;
  };
  const stack = await startQuickStack({ agents: { 'doc-writer': fillQuota } });
  const { repo, agents, github } = stack;
  const judge = agents.hold('design-evaluator');
  const job = await openDocsJob(repo);

  expect((await job.held('artifact-quota')).comment).toContain('Artifact storage quota has been hit');
  expect(job.status.spentUsd).toBe(0.1);
  github.faults.artifactQuotaFull = false;
  await job.command('/slipway retry');

  await job.caught(judge);
  const run = await runOf(job, 0, 'design-evaluator');
  await stack.stopApp();
  judge.release();
  await expect.poll(() => statusOfRun(repo, run), PATIENT).toBe('completed');
  github.runner.expireArtifacts(run);
  await stack.startApp();
  await job.until('ship');

  const lost = job.facts('closed').filter(({ ending }) => ending === 'lost');
  expect(lost.map(({ detail }) => /quota|expired/.exec(detail)[0])).toEqual(['quota', 'expired']);
  expect(job.facts('closed').flatMap(({ replays }) => replays ?? [])).toEqual(lost.map(({ order }) => order));
  expect(agents.turns().map(({ role }) => role)).toEqual(['doc-writer', 'design-evaluator']);
  expect(job.status.spentUsd).toBe(0.2);
});

test('a usage limit is no success: the job waits for the reset, and loses no attempt', async () => {
  let resetsAt;
  const model = await startModelServer(({ turn }) => {
    // Too far off to wait for within a run of one minute.
    resetsAt ??= Math.ceil(Date.now() / 1000) + 35;
    const headers = {
      'anthropic-ratelimit-unified-status': 'rejected',
      'anthropic-ratelimit-unified-reset': String(resetsAt),
      'anthropic-ratelimit-unified-representative-claim': 'five_hour',
    };
    if (endingsOf(job).length === 0) return refuse(429, 'rate_limit_error', { headers });
    return turn === 0 ? bash('echo "It adds." >> README.md') : answer({ status: 'ready', summary: 'Explained.' });
  });
  const bin = mkdtempSync(join(tmpdir(), 'claude-'));
  symlinkSync(CLAUDE_BINARY, join(bin, 'claude'));
  onTestFinished(() => (model.close(), rmSync(bin, { recursive: true })));
  const PATH = [bin, dirname(process.execPath), '/usr/bin', '/bin'].join(delimiter);
  const { repo } = await startQuickStack({
    config: { roles: { 'doc-writer': { engine: 'claude', timeout: 1 } } },
    github: {
      secrets: { CLAUDE_CODE_OAUTH_TOKEN: 'a-dummy-token' },
      runnerEnv: { PATH, ANTHROPIC_BASE_URL: model.url },
    },
  });
  const job = await openDocsJob(repo);

  await closed(job, 2);
  expect(endingsOf(job).slice(0, 2)).toEqual(['usage-limit', 'complete']);
  const [first, second] = factsOf(job, 'ordered');
  expect(Date.parse(second.at)).toBeGreaterThanOrEqual(resetsAt * 1000);
  expect([first.ticket.attempt, second.ticket.attempt]).toEqual([1, 1]);
});
