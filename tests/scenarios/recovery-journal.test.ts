import { expect, test } from 'vitest';
import { JOURNAL_REF, journalPaths } from '../../src/schema/names.ts';
import { openDocsJob, PATIENT, requiredCheckOf, startQuickStack, tamper } from '../support/stack/recovery.ts';

const FACTS = journalPaths.facts(1);
const [OLD_KEY, NEW_KEY, THIRD_KEY] = ['old', 'new', 'third'].map((name) => `the ${name} key of the journal`);

const appending = (fact) => (read) => ({ [FACTS]: `${read(FACTS)}${JSON.stringify(fact)}\n` });

/** A job that has started, and waits for a runner. */
async function queued(options) {
  const stack = await startQuickStack(options);
  stack.github.runner.takeOffline();
  const job = await openDocsJob(stack.repo);
  job.inbox.ignore();
  await job.until(() => job.facts('bound').length > 0 && job.facts('published').length > 0);
  return { stack, repo: stack.repo, job };
}

async function accept(job) {
  await job.command('/slipway retry');
  await job.until(({ holds }) => holds.length === 0);
}

const heldBy = (job) => job.until(({ holds }) => holds.some(({ rule }) => rule === 'journal'));

test('a forged or rewound journal holds the job, across restarts, until an admin accepts it', async () => {
  const stack = await startQuickStack();
  const { repo } = stack;
  const job = await openDocsJob(repo);
  await job.until('ship');
  await job.until(async () => (await requiredCheckOf(job))?.conclusion === 'action_required');

  const at = new Date().toISOString();
  await tamper(repo, appending({ type: 'ended', how: 'shipped', commit: job.head, at, v: 1 }));
  expect(await job.reply()).toContain('did not sign');
  expect(job.status).toMatchObject({ stage: 'ship', waitingFor: 'hold', holds: [{ rule: 'journal' }] });
  await job.command('/slipway retry', { as: 'writer' });
  expect(await job.reply()).toContain('admin');
  expect((await requiredCheckOf(job)).conclusion).not.toBe('success');
  expect((await repo.api('GET /issues/1')).state).toBe('open');

  // The admin takes the forged line out, and all that follows it.
  await stack.stopApp();
  const honest = repo.journalFile(FACTS).split(/^.*"how":"shipped"/m)[0];
  await tamper(repo, () => ({ [FACTS]: honest }));
  await stack.startApp();
  await job.until(() => job.facts('waiting').at(-1).wait.detail?.includes('shorter'));
  job.inbox.ignore();
  const beforeAcceptance = repo.git('rev-parse', JOURNAL_REF);
  await accept(job);
  expect(job.facts('accepted')).toMatchObject([{ by: 'owner' }]);
  await job.approve('ship');
  await job.until(async () => (await requiredCheckOf(job))?.conclusion === 'success');

  // Rewound to before the acceptance: the admin's old comment must not accept it again.
  await stack.stopApp({ loseCache: true });
  await tamper(repo, () => ({ [FACTS]: honest }));
  await stack.startApp();
  await job.until(() => job.facts('heard').length > 2);
  expect(job.facts('accepted')).toEqual([]);
  await job.until(async () => (await requiredCheckOf(job)).conclusion !== 'success');

  await accept(job);
  expect(repo.git('merge-base', beforeAcceptance, JOURNAL_REF)).toBe(beforeAcceptance);
  await job.driveTo('shipped');
});

test('a running App sees a rewind of a job that has no pull request yet', async () => {
  const { repo, job } = await queued();
  const early = repo.git('rev-parse', JOURNAL_REF);
  await job.command('/slipway pause');
  repo.git('update-ref', JOURNAL_REF, early);
  await heldBy(job);
  await accept(job);
});

test('a job whose open mark was deleted while the App was down carries on', async () => {
  const { stack, repo, job } = await queued();
  await stack.stopApp({ loseCache: true });
  await tamper(repo, () => ({ [journalPaths.open(1)]: null }));
  await stack.startApp();
  // By now the issue is old news, so only the journal can bring the job back.
  await job.until(async () => (await (await fetch(`${stack.app.url}/health`)).json()).caughtUp === 1);

  stack.github.runner.bringOnline();
  await job.until(() => job.facts('produced').length > 0);
  expect(repo.journalFile(journalPaths.open(1))).toBe('');
});

test('keys rotate, and an admin brings a job back from a lost key', async () => {
  const { stack, job } = await queued({ app: { journalKeys: [OLD_KEY] } });
  await stack.restartApp({ journalKeys: [NEW_KEY, OLD_KEY] });
  await job.command('/slipway pause');
  expect(job.facts('waiting')).toMatchObject([{ wait: { kind: 'pause' } }]);

  await stack.restartApp({ journalKeys: [THIRD_KEY] });
  await heldBy(job);
  await accept(job);

  await stack.restartApp({ journalKeys: [THIRD_KEY], loseCache: true });
  await job.command('/slipway resume');
  expect(job.facts('lifted').map(({ id }) => id)).toEqual(['h1', 'p1']);
  expect(job.status.holds).toEqual([]);
});

test('a job in a newer format is left untouched, and holds up no other', async () => {
  const { stack, repo, job } = await queued();
  await stack.stopApp();
  await tamper(repo, appending({ type: 'foreseen', v: 2 }));
  const folder = () => repo.git('rev-parse', `${JOURNAL_REF}:jobs/1`);
  const before = folder();
  await stack.startApp();

  await job.comment('/slipway cancel');
  const other = await openDocsJob(repo);
  other.inbox.ignore();
  await expect.poll(() => other.facts('bound').length, PATIENT).toBe(1);
  expect(folder()).toBe(before);
});
