import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { CONFIG_PATHS } from '../../src/schema/names.ts';
import { openDocsJob, PATIENT, serve, startQuickStack } from '../support/stack/recovery.ts';

const POLLING = { app: { webhookSecret: undefined } };

/** Moves the clock of the App and the stand-in far past the overlap between looks. */
function skipHalfAnHour() {
  const now = Date.now() + 30 * 60_000;
  vi.useRealTimers().useFakeTimers({ toFake: ['Date'], now, shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
}

/** Resolves to the App's requests for comments during its next few looks. */
async function nextLooks({ github }, looks = 3) {
  const urls = [];
  const stop = github.onExchange(({ route, url }) => route.endsWith('/issues/comments') && urls.push(url));
  await expect.poll(() => urls.filter((url) => !/[?&]page=/.test(url)).length, PATIENT).toBeGreaterThanOrEqual(looks);
  stop();
  return urls;
}

async function suspendedJob() {
  const stack = await startQuickStack({ ...POLLING, app: { ...POLLING.app, patienceScale: 100 } });
  stack.github.runner.takeOffline();
  const job = await openDocsJob(stack.repo);
  job.inbox.ignore();
  await expect.poll(() => job.facts('bound'), PATIENT).toHaveLength(1);
  await stack.repo.push({ [CONFIG_PATHS[0]]: 'loops: many\n' });
  await job.until(({ holds }) => holds.length > 0);
  return { stack, job, repo: stack.repo };
}

test('a suspended job does not make every look longer, and learns later that its issue was closed', async () => {
  const { stack, job, repo } = await suspendedJob();
  await repo.api(`PATCH /issues/${job.issue}`, { state: 'closed' });
  const other = await repo.openIssue({ labels: [] });
  for (let count = 0; count < 101; count += 1) await other.comment('Me too.');
  await nextLooks(stack);

  skipHalfAnHour();
  await nextLooks(stack);
  expect((await nextLooks(stack)).filter((url) => url.includes('page=2'))).toEqual([]);
  await repo.push(stack.configFile());
  await job.until('cancelled');
});

test('it learns that after a restart too, though other jobs have moved the journal on', async () => {
  const { stack, job, repo } = await suspendedJob();
  await repo.api(`PATCH /issues/${job.issue}`, { state: 'closed' });
  skipHalfAnHour();
  const other = await repo.openIssue({ labels: [] });
  other.inbox.ignore();
  await other.comment('/slipway help');
  await expect.poll(() => other.facts('published'), PATIENT).toHaveLength(2);

  await stack.restartApp();
  await repo.push(stack.configFile());
  await job.until('cancelled');
});

test('a command that could not be heard for a long time is heard in the end', async () => {
  const stack = await startQuickStack(POLLING);
  const job = await stack.repo.openIssue({ labels: [] });
  job.inbox.ignore();
  Object.assign(stack.github.faults, { failBefore: 1, only: /\/permission$/ });
  await job.comment('/slipway help');
  await nextLooks(stack, 2);
  skipHalfAnHour();
  await nextLooks(stack, 2);
  expect(job.facts('heard')).toEqual([]);

  stack.github.faults.failBefore = 0;
  await expect.poll(() => job.facts('heard'), PATIENT).toHaveLength(1);
});

test('a wait for the rate limit logs one warning', async () => {
  const stack = await startQuickStack();
  await stack.stopApp();
  const job = await stack.repo.openIssue({ labels: [] });
  job.inbox.ignore();
  for (let count = 0; count < 5; count += 1) await job.comment('/slipway help');
  Object.assign(stack.github.faults, { throttle: 1, only: /^POST .*\/(comments|reactions)$/ });

  const { log } = serve(stack);
  const warnings = () => log.filter((line) => line.includes('rate limit'));
  await expect.poll(() => warnings().length, PATIENT).toBeGreaterThan(0);
  await sleep(1000);
  stack.github.faults.throttle = 0;
  await expect.poll(() => job.facts('published'), PATIENT).toHaveLength(10);
  expect(warnings()).toHaveLength(1);
});
