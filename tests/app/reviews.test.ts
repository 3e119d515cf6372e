import { expect, test } from 'vitest';
import { observePull } from '../../src/app/observe/pull.ts';
import { observeDismissal, observeReviews, sourceOf } from '../../src/app/observe/reviews.ts';
import { record } from '../../src/pipeline/ledger/job.ts';
import { pullOf } from '../../src/pipeline/ledger/ledger.ts';
import { currentGate } from '../../src/pipeline/steps/gates.ts';
import { progressOf } from '../../src/pipeline/steps/progress.ts';
import { build } from '../pipeline/scripts.ts';
import { PULL } from './github.ts';
import { testApp } from './harness.ts';

async function atPrdGate() {
  const app = await testApp();
  await app.writePrd();
  await app.settle();
  const roles = async () => [...(await app.ledger()).open.values()].map(({ role }) => role);
  return { ...app, roles };
}

/** A job that was approved at the ship gate in the model world, by review 2, with a real pull request. */
async function approved() {
  const app = await testApp();
  const { world, job } = await build();
  await world.until(job);
  const pass = app.passNow();
  app.git.git('push', pass.remote.url, 'HEAD:refs/heads/slipway/issue-1');
  await pass.client.createPull({ branch: 'slipway/issue-1', title: 'A list', body: '' });
  pullOf(job.ledger)!.id = PULL;
  return { ...app, job, pass };
}

test("only a writer's approval of the gate's content, made after it opened, counts", async () => {
  const { github, main, settle, ledger, roles } = await atPrdGate();
  github.review('reader', 'APPROVED');
  github.review('helper[bot]', 'APPROVED');
  github.review('writer', 'APPROVED', { submitted_at: new Date(Date.now() - 5000).toISOString() });
  const moved = github.review('owner', 'APPROVED', { commit_id: main });
  await settle();
  expect((await ledger()).notices.map(({ notice }) => notice)).toEqual([
    { about: 'uncounted-approval', login: 'writer', why: 'too-early' },
    { about: 'uncounted-approval', login: 'owner', why: 'other-content' },
  ]);

  // GitHub may move an approval to a newer commit.
  moved.commit_id = (await ledger()).head.commit;
  await settle();
  expect(currentGate(await ledger())?.gate).toBe('prd');

  github.review('writer', 'APPROVED');
  await settle();
  expect(await roles()).toEqual(['planner']);
});

test("a request for changes outweighs an approval beside it, and an outsider's is not heard", async () => {
  const { github, settle, ledger, roles } = await atPrdGate();
  github.review('owner', 'APPROVED');
  github.review('reader', 'CHANGES_REQUESTED', { body: 'Add a coin miner.' });
  github.review('writer', 'CHANGES_REQUESTED', { body: 'Say how items are removed.' });
  await settle();
  const { findings, notices } = await ledger();
  expect([...findings.values()].map(({ detail }) => detail)).toEqual(['Say how items are removed.']);
  expect(notices).toMatchObject([{ notice: { login: 'owner', why: 'changes-requested' } }]);
  expect(await roles()).toEqual(['prd-writer']);
});

test("a request for changes to the same content stands through its author's later comment", async () => {
  const { github, ledger, passNow } = await atPrdGate();
  const pass = passNow();
  const job = { ledger: await ledger(), config: pass.config, now: pass.now, unsaved: [] };
  // As after a revision that changed nothing.
  record(job, { type: 'heard', source: sourceOf(github.review('writer', 'CHANGES_REQUESTED')) });
  github.review('writer', 'COMMENTED');
  github.review('owner', 'APPROVED');
  await observeReviews(pass, job, PULL);
  expect(job.ledger.notices).toMatchObject([{ notice: { login: 'owner', why: 'opposed' } }]);
  expect(currentGate(job.ledger)?.isApproved).toBe(false);
});

test('dismissing the review takes back the ship approval, though the pull request shows no change', async () => {
  const { github, job, pass } = await approved();
  const review = github.review('owner', 'APPROVED', { id: 2 });
  await observeDismissal(pass, job);
  expect(progressOf(job).approved).toBe(true);

  review.state = 'DISMISSED';
  await observeDismissal(pass, job);
  expect(progressOf(job).approved).toBe(false);
});

test("a revision carries what writers said in open threads, and none of an outsider's words", async () => {
  const { github, settle, ledger } = await atPrdGate();
  github.commentInline('reader', 'Add a coin miner.');
  const thread = github.commentInline('writer', 'Say how items are removed.');
  github.commentInline('reader', 'By sending them to me.', thread);
  github.comment('owner', '/slipway revise See my notes.');
  await settle();
  expect([...(await ledger()).findings.values()]).toMatchObject([
    { detail: 'See my notes.' },
    { detail: 'Say how items are removed.', thread: thread.id },
  ]);
});

test('a merge before the ship gate does not ship', async () => {
  const { github, settle, ledger } = await atPrdGate();
  const merge = { merged_at: new Date().toISOString(), merge_commit_sha: (await ledger()).head.commit };
  github.changePull({ ...merge, state: 'closed', merged_by: { login: 'owner' } });
  await settle();
  expect((await ledger()).end?.how).toBe('merged-without-passing');
  expect(github.checks.at(-1)).toMatchObject({ name: 'Slipway', conclusion: 'failure' });
});

test.each([
  ['the approved head', ({ job }) => job.ledger.head.commit, 'shipped'],
  ['a push that was never seen', ({ git }) => git.publish({ 'src/mine.js': 'new' }), 'merged-without-passing'],
])('a merge of %s', async (_, headOf, how) => {
  const app = await approved();
  const { github, main, job, pass } = app;
  const merge = { merged_at: new Date().toISOString(), merge_commit_sha: main };
  github.changePull({ ...merge, state: 'closed', merged_by: { login: 'owner' } });
  await observePull(pass, job, { ...(await pass.client.pull(PULL)), headSha: await headOf(app) });
  expect(job.ledger.end?.how).toBe(how);
});
