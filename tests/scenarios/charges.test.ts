import { once } from 'node:events';
import { expect, test } from 'vitest';
import { nodeAction } from '../../src/local/actions/process.ts';
import { packagePath } from '../../src/schema/package.ts';
import { openDocsJob, PATIENT, startQuickStack, writePage } from '../support/stack/recovery.ts';

const HASTY = { app: { timeScale: 0.005 } };
const endings = (job) => job.facts('closed').map(({ ending }) => ending);
const writerOrders = (job) => job.facts('ordered').flatMap(({ ticket }) => (ticket.role ? ticket.id : []));
const charges = (job) => job.facts('closed').filter(({ order }) => writerOrders(job).includes(order));

/** A test stack where uploads fail from the moment that the doc writer has worked. */
async function startFillingStack({ app, github } = {}) {
  const fill = (turn) => {
    writePage(turn);
    stack.github.faults.artifactQuotaFull = true;
  };
  const stack = await startQuickStack({ app, github, agents: { 'doc-writer': fill } });
  return stack;
}

test('a disk that fills before the upload is one charge, a hold that names it, and no second call', async () => {
  const action = nodeAction(packagePath('action/dist/index.mjs'));
  const disk = { isFull: true };
  // The upload fails for the quota, and the log is made to give a full disk as the reason.
  const log = (control) => (line) =>
    control.log(disk.isFull ? line.replace(/(The run failed: ).*/, '$1ENOSPC: no space left on device, write') : line);
  const execute = (env, control) => action(env, { ...control, log: log(control) });
  const { repo, github, agents } = await startFillingStack({ github: { execute } });
  const job = await openDocsJob(repo);

  expect((await job.held('environment')).comment).toMatch(/disk is full[^]*ENOSPC/);
  expect([job.status.spentUsd, charges(job).length]).toEqual([0.1, 1]);

  disk.isFull = github.faults.artifactQuotaFull = false;
  await job.command('/slipway retry');
  await job.until(() => charges(job)[1]);
  expect([charges(job)[1].replays, agents.turns('doc-writer').length]).toEqual([writerOrders(job)[0], 1]);
});

test('an artifact quota that stays full is paid for once, and the hold quotes it', async () => {
  const { repo } = await startFillingStack(HASTY);
  const job = await openDocsJob(repo);
  expect((await job.held('artifact-quota')).comment).toMatch(/quota has been hit/);
  await job.command('/slipway retry');
  await job.until(() => charges(job)[1]);
  await job.held('artifact-quota');
  expect(charges(job).map(({ costUsd }) => costUsd)).toEqual([0.1, 0]);
});

test('a dispatch that always fails is a hold in the end', async () => {
  const { repo } = await startQuickStack({
    app: { timeScale: 0.002 },
    github: { faults: { failBefore: 1, only: /dispatches/ } },
  });
  const job = await openDocsJob(repo);
  expect((await job.held('lost')).comment).toContain('12 tries failed');
  expect(job.status.spentUsd).toBe(0);
});

test('a run that GitHub will not cancel gives up its slot', async () => {
  const execute = (_env, { cancelled }) => once(cancelled, 'abort').then(() => 1);
  const { repo } = await startQuickStack({ ...HASTY, github: { execute, faults: { failBefore: 1, only: /cancel/ } } });
  const job = await openDocsJob(repo);
  await job.until(() => job.facts('bound')[0]);
  await job.command('/slipway cancel');
  await expect.poll(() => endings(job), { ...PATIENT, timeout: 30_000 }).toEqual(['lost']);
});
