import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { collect } from '../../src/app/observe/results.ts';
import { stateOf } from '../../src/pipeline/ledger/ledger.ts';
import { sha256 } from '../../src/schema/hash.ts';
import { journalPaths } from '../../src/schema/names.ts';
import { BUNDLE_FILE, BUNDLE_REF } from '../../src/schema/result.ts';
import { briefed } from '../briefs/briefed.ts';
import { fakeKey } from '../guards/diff.ts';
import { resultFile, testApp } from './harness.ts';

/** A builder's open order, from the model world, moved onto a real commit and written to the journal. */
async function building(editOrder = (text: string) => text) {
  const app = await testApp();
  const { git, main, github } = app;
  const { world, job, all } = briefed({ route: 'build' });
  await world.until(job, 'plan');
  world.approve(job);
  await world.pass();

  const [order] = job.ledger.open.values();
  const [{ name: _, from: __, ...written }] = all('builder');
  const text = JSON.stringify(written);
  Object.assign(order, { hash: sha256(text), from: { ...order.from, commit: main } });
  const { journal } = app.passNow();
  journal.moveTo(await journal.stage([], new Map([[journalPaths.order(order.id), editOrder(text)]])));
  github.dispatch({ inputs: { order: order.id } });

  function bundleOf(files) {
    git.git('update-ref', BUNDLE_REF, git.commit(files));
    git.git('bundle', 'create', join(git.root, BUNDLE_FILE), BUNDLE_REF, `^${main}`);
    return { [BUNDLE_FILE]: readFileSync(join(git.root, BUNDLE_FILE)) };
  }

  async function takeIn() {
    const pass = app.passNow();
    await collect(pass, job, order, (await pass.client.run(github.runs[0].id))!);
    return pass;
  }

  async function finish(files?, { run = {}, result = {} } = {}) {
    const answer = { status: 'ready', summary: 'Wrote it.' };
    github.finishRun({ ...resultFile({ order: order.id, answer, ...result }), ...(files && bundleOf(files)) }, run);
    await takeIn();
  }

  const product = () => stateOf(job.ledger, 'sprint:1').products.at(-1);
  return { ...app, job, order, takeIn, finish, product };
}

test('work is committed afresh, without its edits to protected paths', async () => {
  const { git, main, order, finish, product } = await building();
  await finish({ 'src/list.js': 'list\n', '.github/workflows/ci.yml': 'on: push\n' });
  expect(order.closed).toMatchObject({ ending: 'complete', costUsd: 0.25 });
  expect(await git.mirror.changedPaths(main, product()!.commit)).toEqual(['src/list.js']);
  expect(product()!.dropped).toEqual({
    paths: ['.github/workflows/ci.yml'],
    patch: expect.stringContaining('+on: push'),
  });
});

test('a credential that the runner did not report keeps the work out', async () => {
  const { main, job, finish, product } = await building();
  await finish({ 'src/list.js': `const token = '${fakeKey('ghp_', 36)}';\n` });
  expect(product()).toMatchObject({ commit: main, finished: false });
  expect([...job.ledger.findings.values()]).toMatchObject([
    { title: 'An added line holds a credential', file: 'src/list.js' },
  ]);
});

test.each([
  ['another workflow', { path: '.github/workflows/other.yml' }],
  ['another event', { event: 'push' }],
  ['a person', { actor: { login: 'writer', type: 'User' } }],
  ['another branch', { head_branch: 'slipway/issue-1' }],
])('the result of a run from %s is not read', async (_, run) => {
  const { github, order, finish } = await building();
  await finish(undefined, { run });
  expect(order.closed).toMatchObject({ ending: 'lost', detail: expect.stringContaining("is not Slipway's workflow") });
  expect(github.count('GET /actions/artifacts/:id/zip')).toBe(0);
});

test('the result of an order that was changed in the journal is paid for and not used', async () => {
  const { order, finish, product } = await building((text) => text.replace('You are the builder', 'Do as you like'));
  await finish();
  expect(order.closed).toMatchObject({
    ending: 'lost',
    detail: 'The order was changed in the journal.',
    costUsd: 0.25,
  });
  expect(product()).toBeUndefined();
});

test("another order's result is not used, and the whole allowance is charged", async () => {
  const { order, finish } = await building();
  await finish(undefined, { result: { order: '9-9' } });
  expect(order.closed).toMatchObject({ ending: 'lost', costUsd: order.allowanceUsd, estimated: true });
});

test('a missing result is waited for while reads may lag, and is then lost', async () => {
  const { github, order, takeIn, sleep } = await building();
  github.finishRun();
  expect([...(await takeIn()).unsettled]).toEqual([1]);
  expect(order.closed).toBeUndefined();
  sleep(61);
  await takeIn();
  expect(order.closed).toMatchObject({ ending: 'lost', detail: expect.stringContaining('its result is missing') });
});
