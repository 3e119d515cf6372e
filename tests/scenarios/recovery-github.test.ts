import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import {
  expectNothingTwice,
  openDocsJob,
  PATIENT,
  requiredCheckOf,
  startQuickStack,
} from '../support/stack/recovery.ts';

const POLLING = { app: { webhookSecret: undefined } };

function record({ github }) {
  const exchanges = [];
  github.onExchange((exchange) => exchange.actor !== 'owner' && exchanges.push(exchange));
  return exchanges;
}

const health = async ({ app }) => (await fetch(`${app.url}/health`)).json();
const isGreen = async (job) => (await requiredCheckOf(job))?.conclusion === 'success';

test('a job ships with webhooks off and dispatches that name no run, and idle polling then costs no rate limit', async () => {
  const stack = await startQuickStack({ ...POLLING, github: { faults: { dispatchReply: 'empty' } } });
  const exchanges = record(stack);
  const job = await stack.repo.openIssue();
  await job.driveTo('shipped');
  await expectNothingTwice(job);
  expect(exchanges.filter(({ kind }) => kind === 'webhook')).toEqual([]);
  expect(new Set(exchanges.filter(({ route }) => route.endsWith('/dispatches')).map(({ status }) => status))).toEqual(
    new Set([204]),
  );

  await job.until(() => stack.repo.journalFile('open/1') === undefined);
  const lastStatuses = () =>
    exchanges
      .filter(({ kind }) => kind === 'rest')
      .slice(-9)
      .map(({ status }) => status);
  await expect.poll(lastStatuses, PATIENT).toEqual(Array(9).fill(304));
});

test('both rate limits are waited out', async () => {
  // Short windows: an hour is 7 seconds.
  const faults = { primaryLimit: 25, secondaryLimit: 1 };
  const stack = await startQuickStack({ github: { faults, timeScale: 0.002 } });
  const exchanges = record(stack);
  const job = await openDocsJob(stack.repo);
  const refusals = () => exchanges.filter(({ status }) => status === 403 || status === 429);
  const hasMet = (limit) => refusals().some(({ reply }) => limit.test(reply.message));

  stack.github.faults.throttle = 1;
  await expect.poll(() => hasMet(/secondary/), PATIENT).toBe(true);
  Object.assign(stack.github.faults, { throttle: 0, primaryLimit: 1 });
  await expect.poll(() => hasMet(/API rate limit/), PATIENT).toBe(true);
  stack.github.faults.primaryLimit = 60;

  await job.until('ship');
  await expectNothingTwice(job);
  // Only one write fits in a window, so a gate that began again at its first write would never reach its last.
  const requests = exchanges.filter(({ route, status }) => route.endsWith('/requested_reviewers') && status === 201);
  expect(requests).toHaveLength(1);
});

test('a write that took effect is not repeated, though its reply was lost and reads lag', async () => {
  const stack = await startQuickStack();
  const { repo, github } = stack;
  // The first try fails outright, so that a read finds nothing. The second works, but says otherwise.
  Object.assign(github.faults, { only: /issues\/\{issue_number\}\/comments$/, failBefore: 1, staleReads: 1 });
  const tries = [];
  github.onExchange(({ route, status }) => {
    if (!route.startsWith('POST') || !github.faults.only.test(route)) return;
    tries.push(status);
    Object.assign(github.faults, { failBefore: 0, failAfter: tries.length === 1 ? 1 : 0 });
  });

  const job = await openDocsJob(repo);
  await job.until('ship');
  expect(tries).toEqual([502, 502]);
  await expectNothingTwice(job);
});

test('a merge in the middle of a pass ships, though only its closed issue can be read at first', async () => {
  const { repo } = await startQuickStack();
  const job = await openDocsJob(repo);
  await job.until('ship');
  const open = await job.pull();

  // The merge falls between the App's fetch from git and its list of issues, and reads of the pull request lag.
  const { fetch } = globalThis;
  let [merging, isLagging] = [undefined, true];
  const network = vi.spyOn(globalThis, 'fetch').mockImplementation(async (url, init) => {
    if (url.includes('/issues?')) await (merging ??= repo.api(`PUT /pulls/${open.number}/merge`, {}));
    if (isLagging && url.includes('/pulls?')) return Response.json([]);
    if (!isLagging || !merging || !url.endsWith(`/pulls/${open.number}`)) return fetch(url, init);
    isLagging = false;
    return Response.json(open);
  });
  onTestFinished(() => network.mockRestore());

  await job.comment('Merging.');
  await job.until('shipped');
  expect(job.facts('ended')).toHaveLength(1);
});

test('an order that outlives every token lands, and a sweep through pages of talk catches up after downtime', async () => {
  const stack = await startQuickStack();
  const { repo, agents, github } = stack;
  const writer = agents.hold('doc-writer');
  const job = await openDocsJob(repo);
  await job.caught(writer);
  github.expireTokens();
  writer.release();
  await job.until('ship');

  await stack.stopApp({ loseCache: true });
  await job.review('APPROVE');
  await job.comment('/slipway status');
  const chat = await repo.openIssue({ labels: [] });
  for (let count = 0; count < 120; count += 1) await chat.comment(`Remark ${count}`);
  const exchanges = record(stack);
  await stack.startApp();

  expect(await job.reply()).toContain('#1');
  await job.until(() => isGreen(job));
  expect(exchanges.some(({ url }) => /issues\/comments.*[?&]page=2/.test(url))).toBe(true);
  await expectNothingTwice(job);
});

test('a polling App follows a suspension and two renames, and keeps no copy once it is removed', async () => {
  const stack = await startQuickStack(POLLING);
  const { repo, agents, github, root } = stack;
  const [writer, judge] = [agents.hold('doc-writer'), agents.hold('design-evaluator')];
  const job = await openDocsJob(repo);

  await job.caught(writer);
  github.suspendInstallation();
  writer.release();
  await expect.poll(() => health(stack), PATIENT).toMatchObject({ repositories: 0 });
  github.unsuspendInstallation();

  await job.caught(judge);
  repo.fullName = github.renameRepository('tally', 'abacus');
  await github.renameDefaultBranch('abacus', 'trunk');
  judge.release();
  await job.driveTo('shipped');
  expect(repo.file('docs/1.md', 'trunk')).toContain('It adds');
  await expectNothingTwice(job);

  const mirrors = join(root, 'app/mirrors');
  expect(existsSync(mirrors) && readdirSync(mirrors)).toHaveLength(1);
  github.removeInstallation();
  await expect.poll(() => readdirSync(mirrors), PATIENT).toEqual([]);
});
